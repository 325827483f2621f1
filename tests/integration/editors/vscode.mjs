// A user's session in VS Code. It runs in a folder that holds the example projects.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { eventually, EXL, expectText, Workbench } from "./workbench.mjs";

const code = new Workbench();

async function step(name, body) {
  console.log(name);
  await body(code.page);
}

const expectProblems = (pattern) =>
  eventually(async () =>
    assert.match(await code.page.locator('[id="status.problems"]').getAttribute("aria-label"), pattern),
  );

async function session() {
  await step("a missing server is explained", async (page) => {
    await code.command("View: Toggle Primary Side Bar Visibility");
    await code.open("gdp/gdp.exl");
    await expectText(page.locator(".notification-list-item-message"), /no-such-exl.*cargo xtask install/);
    await code.screenshot("missing-server");
    await page.getByRole("button", { name: "Set Its Path" }).click();
    await page.getByRole("textbox", { name: "exl.server.path" }).fill(EXL);
    await page.keyboard.press("Tab");
    await code.command("View: Close Editor");
    await expectText(code.editor.locator(".codelens-decoration"), /SQL/);
  });

  await step("nothing is computed until the workspace is trusted", async (page) => {
    await code.command("EXL: Preview Data");
    await page.getByRole("button", { name: "Manage Workspace Trust" }).click();
    await page
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await page.locator('[id="status.workspaceTrust"]').waitFor({ state: "hidden" });
    await page.getByRole("button", { name: /^Close Modal/ }).click();
    await expectText(code.editor.locator(".codelens-decoration"), /SQL/);
  });

  await step("break the program, and take the fix", async (page) => {
    await code.replace("* PQR", "* PQRR");
    await expectProblems(/Errors: 1/);
    await page.keyboard.press("ArrowLeft");
    await code.command("Show or Focus Hover");
    await expectText(code.editor.locator(".monaco-hover"), /PQRR[^]*unknown-name/);
    await code.screenshot("diagnostic");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Control+.");
    await expectText(page.locator(".action-widget .monaco-list-row.focused"), /PQR/);
    await page.keyboard.press("Enter");
    await expectProblems(/No Problems/);
  });

  await step("hover the tgd", async (page) => {
    await code.goTo("GDP := sum");
    await code.command("Show or Focus Hover");
    await expectText(code.editor.locator(".monaco-hover"), /National GDP[^]*→ GDP\([^]*SELECT/);
    await code.screenshot("hover");
    await page.keyboard.press("Escape");
  });

  await step("complete a dimension", async (page) => {
    await code.select(", region)");
    await page.keyboard.type(", reg");
    await expectText(code.editor.locator(".suggest-widget .monaco-list-row.focused"), /region/);
    await code.screenshot("completion");
    await page.keyboard.press("Tab");
    await page.keyboard.type(")");
    await expectText(code.editor.locator(".view-line"), /quarter\(d\), region\)/);
    await expectProblems(/No Problems/);
  });

  await step("the side view and the preview open from lenses", async () => {
    await code.goTo("PQR :=");
    await code.editor.locator(".codelens-decoration a", { hasText: "SQL" }).last().click();
    const side = await code.view("compiled");
    await code.goTo("GDP := sum");
    await expectText(side.locator(".tgd"), /→ GDP\(/);
    await expectText(side.locator(".code"), /GROUP BY/);
    await code.editor.locator(".codelens-decoration a", { hasText: "Preview" }).first().click();
    await (await code.view("preview")).locator("table").waitFor();
  });

  await step("the preview has a chart, and sorts and filters", async (page) => {
    await code.goTo("RGDP := ");
    await page.keyboard.press("Control+Enter");
    const data = await code.view("preview");
    await expectText(data.locator("header"), /RGDP\s+48 rows/);
    assert.equal(await data.locator("path.line").count(), 3);
    await code.goTo("GDP := sum");
    await code.screenshot("overview");
    await data.getByRole("button", { name: "value" }).dblclick();
    await expectText(data.locator("tbody tr").first(), /2024-Q4\s+North/);
    await data.getByRole("searchbox").fill("south");
    await eventually(async () => assert.equal(await data.locator("tbody tr").count(), 16));
  });

  await step("the lineage shows composed statements, and leads to them", async () => {
    await code.command("EXL: Show Lineage");
    const graph = await code.view("lineage");
    await eventually(async () =>
      assert.deepEqual((await graph.locator(".group text").allTextContents()).sort(), [
        "one tgd: FGDP",
        "one tgd: GDP",
      ]),
    );
    await graph.getByRole("link", { name: "PCHNG" }).click();
    await expectText((await code.view("compiled")).locator("h1"), /PCHNG/);
    await code.screenshot("lineage");
  });

  await step("the side view follows the typing and the target", async (page) => {
    const side = await code.view("compiled");
    await code.replace("0.2", "0.375");
    await expectText(side.locator(".code"), /0\.375/);
    await side.getByRole("combobox").selectOption("postgres");
    await expectText(page.locator('[id="exl.exl.exl.target"]'), /postgres/);
  });

  await step("rename", async (page) => {
    await code.goTo("GDPT :=");
    await page.keyboard.press("F2");
    await page.locator(".rename-box input:focus").fill("TREND");
    await page.keyboard.press("Enter");
    await expectText(code.editor.locator(".view-line"), /shift\(TREND, 1\)\) \* 100 \/ TREND/);
  });

  await step("SQL in place", async (page) => {
    await code.command("View: Close Editors in Other Groups");
    await code.command("View: Toggle Panel Visibility");
    await code.command("EXL: Toggle SQL in Place");
    await expectText(page.locator(".review-widget"), /SELECT/);
    await code.screenshot("inline");
    await code.command("EXL: Toggle SQL in Place");
    await page.locator(".review-widget").first().waitFor({ state: "detached" });
  });

  await step("data stays text, and a check shows its offenders", async () => {
    await code.open("markup/main.exl");
    await code.goTo("DOUBLE :=");
    await code.command("EXL: Preview Data");
    const data = await code.view("preview");
    await expectText(data.locator("td"), /<img src=x>/);
    await code.editor.locator(".codelens-decoration a", { hasText: "Run" }).click();
    await expectText(data.locator("header"), /positive\s+failed\s+1 offender/);
    await code.screenshot("check");
  });

  await step("a wrangle file, in a light theme", async (page) => {
    await code.command("Preferences: Toggle between Light/Dark Themes");
    await code.open("orders/shop.wrangle");
    await code.command("EXL: Preview Data");
    await expectText((await code.view("preview")).locator("tbody"), /equipment/);
    await code.replace("address.country", "address.");
    await page.keyboard.press("Control+Space");
    await expectText(code.editor.locator(".suggest-widget"), /country/);
    await code.screenshot("wrangle");
  });

  await step("an ATLaS file", async () => {
    await code.command("File: Revert File");
    await code.open("tally/tally.atlas");
    await expectProblems(/No Problems/);
    await code.replace("acc + ", "ac + ");
    await expectProblems(/Errors: 1/);
    await code.screenshot("atlas");
    await code.command("File: Revert File");
  });

  await step("run the project in a terminal", async (page) => {
    await code.open("orders/sales.exl");
    await code.command("EXL: Run Project");
    await eventually(() => assert.ok(existsSync("orders/out/YEAR_TO_DATE.csv")));
    await page.locator(".terminal").first().waitFor();
    await code.screenshot("run");
  });
}

try {
  await code.start({ "exl.server.path": "no-such-exl" });
  await session();
} catch (error) {
  await code.screenshot("failure");
  throw error;
} finally {
  await code.stop();
}
