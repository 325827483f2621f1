import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";

/** The server's program. If there is none, the user is told how to get one. */
export async function locateServer(extension: vscode.Uri): Promise<string | undefined> {
  const configured = vscode.workspace.getConfiguration("exl").get<string>("server.path", "").trim();
  const candidates = configured
    ? [expand(configured)]
    : [path.join(extension.fsPath, "server", "exl"), "exl", path.join(os.homedir(), ".cargo", "bin", "exl")];
  for (const candidate of candidates) {
    const found = await which(candidate, { nothrow: true });
    if (found) return found;
  }
  void explain(
    configured
      ? `There is no program at "${configured}", which the setting exl.server.path names.`
      : "The exl program was not found.",
  );
  return undefined;
}

function expand(configured: string): string {
  if (/^~[/\\]/.test(configured)) return path.join(os.homedir(), configured.slice(2));
  const folder = vscode.workspace.workspaceFolders?.[0];
  const isBareName = path.basename(configured) === configured;
  return folder && vscode.workspace.isTrusted && !isBareName ? path.resolve(folder.uri.fsPath, configured) : configured;
}

async function explain(problem: string): Promise<void> {
  const advice =
    'To install it, run "cargo xtask install" in a checkout of EXL, or put exl from a release on your PATH.';
  const choice = await vscode.window.showErrorMessage(`${problem} ${advice}`, "Set Its Path", "Try Again");
  // In a remote window, a program's path is a setting of the remote machine.
  const openSettings = `workbench.action.${vscode.env.remoteName ? "openRemoteSettings" : "openSettings"}`;
  if (choice === "Set Its Path") await vscode.commands.executeCommand(openSettings, { query: "exl.server.path" });
  if (choice === "Try Again") await vscode.commands.executeCommand("exl.restartServer");
}
