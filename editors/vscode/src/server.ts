import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, State } from "vscode-languageclient/node";
import { locateServer } from "./locate";
import type { Requests } from "./protocol";

const SELECTOR = ["exl", "wrangle", "atlas"].flatMap((language) => [
  { language, scheme: "file" },
  { language, scheme: "untitled" },
]);

export function isProgram(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

export function currentTarget(): string {
  return vscode.workspace.getConfiguration("exl").get("target", "duckdb");
}

function settings(): object {
  return { target: currentTarget(), inlayHints: vscode.workspace.getConfiguration("exl").get("inlayHints") };
}

/** The running `exl lsp`, across restarts. */
export class Server {
  readonly log = vscode.window.createOutputChannel("EXL", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when earlier answers may be out of date. */
  readonly onDidChange = this.changed.event;
  private client: LanguageClient | undefined;
  private started = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      this.changed,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => this.reconfigure(event)),
      vscode.window.onDidChangeTextEditorVisibleRanges((event) => this.reportScroll(event)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isProgram(document)) this.changed.fire();
      }),
    );
  }

  /** Restarts queue up, so that two servers never run at once. */
  restart(): Promise<void> {
    this.started = this.started
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: unknown) => this.log.error(String(error)));
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]["params"],
    token: vscode.CancellationToken = new vscode.CancellationTokenSource().token,
  ): Promise<Requests[Method]["result"]> {
    await this.started;
    if (!this.client?.isRunning()) throw new Error('The EXL server is not running. Try "EXL: Restart Server".');
    return this.client.sendRequest(method, params, token);
  }

  private async start(): Promise<void> {
    const command = await locateServer(this.context.extensionUri);
    if (!command) return;
    this.log.info(`Starting ${command}`);
    this.client = new LanguageClient(
      "exl",
      "EXL",
      { command, args: ["lsp"] },
      {
        documentSelector: SELECTOR,
        initializationOptions: settings,
        outputChannel: this.log,
        middleware: {
          // The server has the lenses asked for again whenever something on disk has changed its answers.
          provideCodeLenses: (document, token, next) => {
            this.changed.fire();
            return next(document, token);
          },
        },
      },
    );
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.changed.fire();
    });
    await this.client.start();
  }

  /** In a long file, the server gives lenses only around the visible lines. */
  private async reportScroll({ textEditor, visibleRanges }: vscode.TextEditorVisibleRangesChangeEvent): Promise<void> {
    const [visible] = visibleRanges;
    if (!visible || !isProgram(textEditor.document) || !this.client?.isRunning()) return;
    const textDocument = { uri: textEditor.document.uri.toString() };
    const range = this.client.code2ProtocolConverter.asRange(visible);
    await this.client.sendNotification("exl/didScroll", { textDocument, range });
  }

  private async reconfigure(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (event.affectsConfiguration("exl.server")) {
      await this.restart();
    } else if (event.affectsConfiguration("exl") && this.client?.isRunning()) {
      await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: { exl: settings() } });
      this.changed.fire();
    }
  }
}
