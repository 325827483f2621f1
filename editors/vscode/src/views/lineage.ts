import * as vscode from "vscode";
import type { Cursor } from "../cursor";
import { Refresher } from "../refresher";
import type { Server } from "../server";
import { Page } from "./page";

const VIEW = "exl.lineageView";

/** The graph of the statements around the cursor. */
export class LineageView {
  private readonly page: Page<"lineage">;
  private view: vscode.WebviewView | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly cursor: Cursor,
  ) {
    this.page = new Page(context.extensionUri, "lineage", null, ({ location }) =>
      cursor.moveTo({ textDocument: { uri: location.uri }, position: location.range.start }),
    );
    const refresher = new Refresher(server.log, (token) => this.refresh(token));
    const resolveWebviewView = (view: vscode.WebviewView): void => {
      this.view = view;
      view.onDidDispose(() => (this.view = undefined));
      view.onDidChangeVisibility(refresher.schedule);
      this.page.attach(view);
      refresher.schedule();
    };
    context.subscriptions.push(
      refresher,
      server.onDidChange(refresher.schedule),
      cursor.onDidMove(refresher.schedule),
      vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }),
    );
  }

  async open(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    const place = this.cursor.place;
    if (!this.view?.visible || !place) return;
    const lineage = await this.server.request("exl/lineage", place, token);
    if (!token.isCancellationRequested) this.page.show(lineage);
  }
}
