import * as vscode from "vscode";
import type { Place } from "./protocol";
import { isProgram } from "./server";

/** The cursor in the program that was used last. It stays there while the focus is in a view or another file. */
export class Cursor {
  private readonly moved = new vscode.EventEmitter<void>();
  readonly onDidMove = this.moved.event;
  private last: vscode.TextEditor | undefined;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.moved,
      vscode.window.onDidChangeActiveTextEditor((editor) => this.track(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.track(textEditor)),
    );
    this.track(vscode.window.activeTextEditor);
  }

  get editor(): vscode.TextEditor | undefined {
    return this.last?.document.isClosed ? undefined : this.last;
  }

  get place(): Place | undefined {
    if (!this.editor) return undefined;
    const { line, character } = this.editor.selection.active;
    return { textDocument: { uri: this.editor.document.uri.toString() }, position: { line, character } };
  }

  async moveTo({ textDocument, position }: Place): Promise<void> {
    const at = new vscode.Position(position.line, position.character);
    const uri = vscode.Uri.parse(textDocument.uri);
    const editor = await vscode.window.showTextDocument(uri, { viewColumn: this.editor?.viewColumn });
    editor.selection = new vscode.Selection(at, at);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    this.track(editor);
  }

  private track(editor: vscode.TextEditor | undefined): void {
    if (editor && isProgram(editor.document)) {
      this.last = editor;
      this.moved.fire();
    }
  }
}

/** A lens passes a place to its command. A menu passes the file, which is not one. */
export function asPlace(argument: unknown): Place | undefined {
  return typeof argument === "object" && argument && "position" in argument ? (argument as Place) : undefined;
}
