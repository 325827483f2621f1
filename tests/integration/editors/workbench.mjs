// Starts code-server with the packaged extension, and works it through Chromium as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const extension = fileURLToPath(new URL("../../../editors/vscode/", import.meta.url));
const require = createRequire(extension);
const { chromium } = require("playwright-core");
const which = require("which");

export const EXL = which.sync("exl");
const PATIENCE = 60_000;
const SETTINGS = {
  "workbench.colorTheme": "Dark Modern",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.activityBar.location": "hidden",
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "files.autoSave": "off",
  "window.commandCenter": false,
  "workbench.editor.useModal": "off",
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.fontSize": 13,
  "editor.lightbulb.enabled": "off",
};

/** Tries until the assertions in `check` hold. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function expectText(locator, pattern) {
  await eventually(async () =>
    assert.match((await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " "), pattern),
  );
}

export class Workbench {
  data = path.join(process.env.XDG_DATA_HOME, "code-server");

  /** The window is a remote one, which takes a program's path from the machine's settings alone. */
  async start(machineSettings) {
    for (const [folder, settings] of Object.entries({ User: SETTINGS, Machine: machineSettings })) {
      mkdirSync(path.join(this.data, folder), { recursive: true });
      writeFileSync(path.join(this.data, folder, "settings.json"), JSON.stringify(settings));
    }
    const vsix = path.join(this.data, "exl.vsix");
    execFileSync("npm", ["run", "--silent", "package", "--", "--out", vsix], { cwd: extension });

    // It needs the Node that was installed beside it. An empty gallery keeps it off the network.
    const program = which.sync("code-server");
    const PATH = [path.dirname(program), process.env.PATH].join(path.delimiter);
    const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}" };
    execFileSync(program, ["--install-extension", vsix], { env });
    const options = [
      "--bind-addr",
      "127.0.0.1:0",
      "--auth",
      "none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    this.server = spawn(program, options, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    let log = "";
    this.server.stdout.on("data", (text) => (log += text));
    const address = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0] ?? assert.fail(log));

    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    this.browser = await chromium.launch({ executablePath: which.sync("chromium"), args });
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(realpathSync("."))}`);
    await this.page.locator(".explorer-folders-view").waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid);
      await once(this.server, "exit");
    }
  }

  /** Tries again if something else takes the focus, which closes the picker. */
  async pick(typed, label) {
    const briefly = { timeout: 3000 };
    const input = this.page.locator(".quick-input-box input");
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      // A picker that is still open lists anew only when its text changes.
      await input.fill(">", briefly);
      await input.fill(typed, briefly);
      await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click(briefly);
    });
  }

  async command(title) {
    await this.pick(`>${title}`, title);
  }

  /** The tab appears before the file is loaded, and until then keys and commands do not reach it. */
  async open(file) {
    await this.pick(file, path.basename(file));
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  get editor() {
    return this.page.locator(".editor-group-container").first().locator(".editor-instance .monaco-editor").first();
  }

  /** Selects the first place in the file that has this text. */
  async select(text) {
    await this.page.locator(".tab.active").first().click();
    await this.page.keyboard.press("Control+Home");
    await this.page.keyboard.press("Control+f");
    await this.editor.locator(".find-widget").getByRole("textbox", { name: "Find" }).fill(text);
    await expectText(this.editor.locator(".find-widget .matchesCount"), /^1 of/);
    await this.page.keyboard.press("Escape");
  }

  async goTo(text) {
    await this.select(text);
    await this.page.keyboard.press("ArrowLeft");
  }

  async replace(old, text) {
    await this.select(old);
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Escape");
  }

  /** The frame of one of the extension's pages. */
  view(name) {
    return eventually(async () => {
      for (const frame of this.page.frames()) {
        if (await frame.locator(`link[href$="/${name}.css"]`).count()) return frame;
      }
      assert.fail(`the ${name} view is not open`);
    });
  }

  async screenshot(name) {
    if (!process.env.EXL_SCREENSHOTS) return;
    await sleep(1500);
    await this.page?.screenshot({ path: path.join(process.env.EXL_SCREENSHOTS, `${name}.png`) });
  }
}
