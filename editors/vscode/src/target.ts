import * as vscode from "vscode";
import { currentTarget, isProgram, type Server } from "./server";

/** Changes the setting where it is in force. */
export async function setTarget(name: string): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("exl");
  const isUsersOwn = configuration.inspect("target")?.workspaceValue === undefined;
  await configuration.update("target", name, isUsersOwn);
}

export async function pickTarget(server: Server): Promise<void> {
  const targets = await server.request("exl/targets", {});
  const items = targets.map(({ name }) => ({ label: name, description: name === currentTarget() ? "current" : "" }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "The target of generated code" });
  if (picked) await setTarget(picked.label);
}

export function showTargetInStatusBar(context: vscode.ExtensionContext): void {
  const item = vscode.window.createStatusBarItem("exl.target", vscode.StatusBarAlignment.Right, 100);
  item.name = "EXL Target";
  item.tooltip = "Choose the target of generated code";
  item.command = "exl.pickTarget";
  const update = (): void => {
    const editor = vscode.window.activeTextEditor;
    item.text = `$(database) ${currentTarget()}`;
    if (editor && isProgram(editor.document)) item.show();
    else item.hide();
  };
  update();
  context.subscriptions.push(
    item,
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeConfiguration(update),
  );
}
