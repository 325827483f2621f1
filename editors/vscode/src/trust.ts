import * as vscode from "vscode";

/** Computing a project reads any file that it names and may run its own functions. */
export function mayCompute(): boolean {
  if (!vscode.workspace.isTrusted) void offerTrust();
  return vscode.workspace.isTrusted;
}

async function offerTrust(): Promise<void> {
  const message = "This computes the project, which needs a trusted workspace.";
  if (await vscode.window.showWarningMessage(message, "Manage Workspace Trust")) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}
