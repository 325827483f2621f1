import * as vscode from "vscode";
import { READY, type Views } from "../messages";

/** One of the pages under webview/, and the state that it shows. */
export class Page<Name extends keyof Views> {
  private webview: vscode.Webview | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly name: Name,
    public state: Views[Name]["state"],
    private readonly onAction: (action: Views[Name]["action"]) => unknown,
  ) {}

  attach(host: vscode.WebviewPanel | vscode.WebviewView): void {
    const webview = host.webview;
    const folder = vscode.Uri.joinPath(this.extension, "dist");
    const address = (kind: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(folder, `${this.name}.${kind}`)).toString();
    this.webview = webview;
    host.onDidDispose(() => (this.webview = undefined));
    webview.onDidReceiveMessage((message: Views[Name]["action"] | typeof READY) => {
      if (message === READY) void webview.postMessage(this.state);
      else this.onAction(message);
    });
    webview.options = { enableScripts: true, localResourceRoots: [folder] };
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy"
            content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
          <link rel="stylesheet" href="${address("css")}">
        </head>
        <body><script src="${address("js")}"></script></body>
      </html>`;
  }

  /** An unchanged state is not sent again, so the page keeps its scroll position and selection. */
  show(state: Views[Name]["state"]): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    void this.webview?.postMessage(state);
  }
}
