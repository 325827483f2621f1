import * as vscode from "vscode";
import { byKey, type Statement } from "../protocol";
import { Refresher } from "../refresher";
import type { Server } from "../server";

/** Lines beyond the screen whose SQL is ready before they scroll into view. */
const MARGIN = 40;

/** A document's blocks of SQL, by statement. */
type Blocks = Map<string, { thread: vscode.CommentThread; code: string }>;

/** Each statement's SQL below it. Comment threads are the one thing that an extension can put between lines. */
export class InlineSql {
  private readonly controller = vscode.comments.createCommentController("exl.sql", "SQL");
  private readonly shown = new Map<vscode.TextDocument, Blocks>();
  private readonly refresher: Refresher;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.refresher = new Refresher(server.log, (token) => this.refresh(token));
    context.subscriptions.push(
      this.controller,
      this.refresher,
      server.onDidChange(this.refresher.schedule),
      vscode.window.onDidChangeTextEditorVisibleRanges(this.refresher.schedule),
      vscode.workspace.onDidCloseTextDocument((document) => this.hide(document)),
    );
  }

  toggle(document: vscode.TextDocument | undefined): void {
    if (!document) return;
    if (this.shown.has(document)) this.hide(document);
    else this.shown.set(document, new Map());
    this.refresher.schedule();
  }

  private hide(document: vscode.TextDocument): void {
    this.shown.get(document)?.forEach(({ thread }) => thread.dispose());
    this.shown.delete(document);
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    for (const [document, blocks] of this.shown) {
      const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.visibleRanges;
      if (!visible) continue;
      const first = Math.max(0, (visible[0]?.start.line ?? 0) - MARGIN);
      const last = Math.min(document.lineCount, (visible.at(-1)?.end.line ?? 0) + MARGIN);
      const range = { start: { line: first, character: 0 }, end: { line: last, character: 0 } };
      const params = { textDocument: { uri: document.uri.toString() }, range };
      const statements = await this.server.request("exl/inlineSql", params, token);
      if (token.isCancellationRequested) return;
      this.update(document.uri, blocks, statements ?? []);
    }
  }

  /** Blocks that are still right are left alone, so that typing does not make the text jump. */
  private update(uri: vscode.Uri, blocks: Blocks, statements: Statement[]): void {
    const keyed = byKey(statements);
    for (const [key, { thread }] of blocks) {
      if (keyed.has(key)) continue;
      thread.dispose();
      blocks.delete(key);
    }
    for (const [key, { name, range, code }] of keyed) {
      const below = new vscode.Range(range.end.line, 0, range.end.line, 0);
      const block = blocks.get(key) ?? { thread: this.createThread(uri, below, name), code: "" };
      if (!block.thread.range.isEqual(below)) block.thread.range = below;
      if (block.code !== code) block.thread.comments = [asComment(code)];
      blocks.set(key, { thread: block.thread, code });
    }
  }

  private createThread(uri: vscode.Uri, range: vscode.Range, name: string): vscode.CommentThread {
    const thread = this.controller.createCommentThread(uri, range, []);
    thread.label = `SQL of ${name}`;
    thread.canReply = false;
    // A resolved thread has a quiet frame and, by the default in package.json, does not open the Comments panel.
    thread.state = vscode.CommentThreadState.Resolved;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}

function asComment(code: string): vscode.Comment {
  // The fence is longer than any run of backticks in the code, so no name can end the block and become Markdown.
  const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const body = new vscode.MarkdownString(`${fence}sql\n${code.trimEnd()}\n${fence}`);
  return { body, author: { name: "" }, mode: vscode.CommentMode.Preview };
}
