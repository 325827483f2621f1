import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { locateServer } from "./locate";
import { mayCompute } from "./trust";

/** Runs `exl run` or `exl test` in a terminal, in the document's project. */
export async function runInTerminal(
  extension: vscode.Uri,
  subcommand: "run" | "test",
  document?: vscode.TextDocument,
): Promise<void> {
  if (!mayCompute()) return;
  if (!document || document.isUntitled) throw new Error("Save the program in its project's folder first.");
  const program = await locateServer(extension);
  if (!program) return;
  const scope = vscode.workspace.getWorkspaceFolder(document.uri) ?? vscode.TaskScope.Workspace;
  const execution = new vscode.ProcessExecution(program, [subcommand], { cwd: projectFolder(document.uri.fsPath) });
  const task = new vscode.Task({ type: "process" }, scope, subcommand, "exl", execution, []);
  task.presentationOptions = { clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

function projectFolder(file: string): string {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, "exl.toml"))) return folder;
  }
  return path.dirname(file);
}
