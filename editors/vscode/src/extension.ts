import * as vscode from "vscode";
import { asPlace, Cursor } from "./cursor";
import { Server } from "./server";
import { pickTarget, showTargetInStatusBar } from "./target";
import { runInTerminal } from "./tasks";
import { CompiledView } from "./views/compiled";
import { InlineSql } from "./views/inline";
import { LineageView } from "./views/lineage";
import { PreviewView } from "./views/preview";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  running = server;
  void server.restart();

  const cursor = new Cursor(context);
  const compiled = new CompiledView(context, server, cursor);
  const inline = new InlineSql(context, server);
  const preview = new PreviewView(context, server);
  const lineage = new LineageView(context, server, cursor);
  showTargetInStatusBar(context);

  const commands: Record<string, (argument: unknown) => unknown> = {
    "exl.showSql": async (argument) => {
      const place = asPlace(argument);
      if (place) await cursor.moveTo(place);
      compiled.open();
    },
    "exl.toggleInlineSql": () => inline.toggle(cursor.editor?.document),
    "exl.pickTarget": () => pickTarget(server),
    "exl.preview": (argument) => preview.run(asPlace(argument) ?? cursor.place),
    "exl.runCheck": (argument) => preview.run(asPlace(argument) ?? cursor.place),
    "exl.showLineage": () => lineage.open(),
    "exl.run": () => runInTerminal(context.extensionUri, "run", cursor.editor?.document),
    "exl.test": () => runInTerminal(context.extensionUri, "test", cursor.editor?.document),
    "exl.restartServer": () => server.restart(),
    "exl.showLog": () => server.log.show(),
  };
  for (const [name, handler] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(name, handler));
  }
  await vscode.commands.executeCommand("setContext", "exl.active", true);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
