import * as vscode from "vscode";
import type { Place } from "../protocol";
import type { Server } from "../server";
import { mayCompute } from "../trust";
import { Page } from "./page";

const VIEW = "exl.previewView";

/** The rows of a cube, a wrangle file or a query, or the offenders of a check. */
export class PreviewView {
  private readonly page: Page<"preview">;
  private view: vscode.WebviewView | undefined;
  private running: vscode.CancellationTokenSource | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.page = new Page(context.extensionUri, "preview", { kind: "idle" }, () => this.cancel());
    const resolveWebviewView = (view: vscode.WebviewView): void => {
      this.view = view;
      view.onDidDispose(() => (this.view = undefined));
      this.page.attach(view);
    };
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    context.subscriptions.push(vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }, options));
  }

  async run(place: Place | undefined): Promise<void> {
    if (!place || !mayCompute()) return;
    this.running?.cancel();
    this.running = new vscode.CancellationTokenSource();
    const token = this.running.token;
    this.page.show({ kind: "running" });
    if (this.view) this.view.show(true);
    else void vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });

    const limit = vscode.workspace.getConfiguration("exl").get("preview.rows", 1000);
    const start = performance.now();
    try {
      const preview = await this.server.request("exl/preview", { ...place, limit }, token);
      if (token.isCancellationRequested) return;
      this.page.show(preview ? { kind: "done", preview, milliseconds: performance.now() - start } : { kind: "idle" });
    } catch (error) {
      if (token.isCancellationRequested) return;
      this.page.show({ kind: "failed", message: error instanceof Error ? error.message : String(error) });
    }
  }

  private cancel(): void {
    this.running?.cancel();
    this.page.show({ kind: "idle" });
  }
}
