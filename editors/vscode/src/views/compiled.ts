import * as vscode from "vscode";
import type { Cursor } from "../cursor";
import { Refresher } from "../refresher";
import { currentTarget, type Server } from "../server";
import { setTarget } from "../target";
import { Page } from "./page";

/** The side view: the tgd and the generated code of the statement at the cursor. */
export class CompiledView {
  private readonly page: Page<"compiled">;
  private readonly refresher: Refresher;
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly cursor: Cursor,
  ) {
    this.page = new Page(context.extensionUri, "compiled", { compiled: null, targets: [], target: "" }, (action) =>
      action.kind === "target" ? setTarget(action.name) : this.copy(),
    );
    this.refresher = new Refresher(server.log, (token) => this.refresh(token));
    context.subscriptions.push(
      this.refresher,
      server.onDidChange(this.refresher.schedule),
      cursor.onDidMove(this.refresher.schedule),
    );
  }

  open(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const placement = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.panel = vscode.window.createWebviewPanel("exl.compiled", "Generated Code", placement, {
        enableFindWidget: true,
      });
      this.panel.onDidDispose(() => (this.panel = undefined));
      this.page.attach(this.panel);
    }
    this.refresher.schedule();
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    const place = this.cursor.place;
    if (!this.panel || !place) return;
    const target = currentTarget();
    const targets = await this.server.request("exl/targets", {}, token);
    const compiled = await this.server.request("exl/compiled", { ...place, target }, token);
    if (!token.isCancellationRequested) this.page.show({ compiled, targets, target });
  }

  private async copy(): Promise<void> {
    await vscode.env.clipboard.writeText(this.page.state.compiled?.code ?? "");
    vscode.window.setStatusBarMessage("Copied the generated code", 2000);
  }
}
