import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import JSZip from "jszip";
import { parseAllDocuments, stringify } from "yaml";
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { packagedVsix } from "../../scripts/support/vsix.ts";
import { startScripted, tool } from "../support/mcp-servers.ts";
import { openWorkbench, runStatus, step } from "./workbench.ts";

describe("starting in an empty folder", () => {
  let scratch, editor, page, sideBar, shop;
  before(async () => {
    scratch = await temporaryFolder();
    await mkdir(join(scratch, "empty"));
    editor = await openWorkbench({ folder: join(scratch, "empty") }, { fileInAddress: true });
    ({ page } = editor);
    sideBar = page.locator(".part.sidebar");
  });
  after(async () => {
    await Promise.all([editor?.close(), shop?.close()]);
    await removeFolder(scratch);
  });

  const row = (label) => editor.quickInput.locator(".monaco-list-row", { hasText: label }).first();
  const asked = (words) =>
    editor.quickInput
      .locator(`input[placeholder*="${words}"], .quick-input-message:has-text("${words}")`)
      .filter({ visible: true })
      .waitFor();
  async function type(words, text) {
    await asked(words);
    await editor.quickInput.locator("input[type=text]").fill(text);
    await page.keyboard.press("Enter");
  }
  async function tick(words, ...labels) {
    await asked(words);
    for (const label of labels) await row(label).getByRole("checkbox").click();
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
  }

  it("welcomes, and copies a template with its files", async () => {
    await page.getByRole("tab", { name: "Agent Graph" }).click();
    await sideBar.locator(".welcome-view").getByRole("button", { name: "New from Template" }).click();
    await editor.answer("New from Template", "rag-assistant");
    await step(await editor.view("graph"), "find").waitFor();
    await sideBar.getByRole("treeitem", { name: /rag-assistant/ }).waitFor();
    assert.ok(existsSync(join(editor.folder, "handbook/returns.md")));
  });

  it("makes an agent in six steps, and keeps the answers on the way back", async () => {
    await editor.command("Agent Graph: New Agent...");
    await type("agent called", "RAG assistant");
    await type("already has an agent", "Order Help");
    await type("its job", "Orders: late # or lost");
    await type("Which team", "support");
    await asked("Who may use");
    await row("Global").click();
    await type("someone ask", "Where is order 42?");
    await asked("its role");
    await editor.quickInput.locator("input[type=text]").fill("Be brief.");
    await editor.quickInput.getByRole("button", { name: "Write Several Lines" }).click();
    await editor.lens("Continue").waitFor();
    await page.keyboard.type("\nNever guess.");
    await editor.lens("Continue").click();
    await asked("Which model");
    await editor.quickInput.getByRole("button", { name: /^Back/ }).click();
    await row("these 2 lines").click();
    await asked("Which model");
    await row("default").click();
    await tick("settings to change", "temperature");
    await type("from 0 (steady)", "0.5");
    await tick("only the tools", "fetch_url", "current_datetime");
    await asked("may search");
    await editor.quickInput.getByRole("button", { name: /^Back/ }).click();
    await tick("only the tools", "current_datetime");
    await tick("may search", "The shop's rules");
    await tick("procedures", "returns.md");
    await editor.quickInput.getByText("New Agent: Advanced (6/6)").waitFor();
    await tick("Enter to finish", "approve some tools");
    await tick("approves first", "fetch_url");

    await (await editor.view("graph")).getByRole("heading", { name: "order-help" }).waitFor();
    const text = await readFile(join(editor.folder, "order-help.agent.yaml"), "utf8");
    const { metadata, spec } = parseAllDocuments(text)[0].toJS();
    assert.deepEqual(metadata, { name: "order-help", description: "Orders: late # or lost" });
    assert.deepEqual(spec.access, { owner: "support", visibility: "global" });
    assert.deepEqual(spec.steps[0].agent, {
      model: "default",
      temperature: 0.5,
      steering: "Be brief.\nNever guess.",
      prompt: "{{ input }}",
      memory: { turns: 10 },
      tools: [{ builtin: "fetch_url", approval: true }, { knowledge: "handbook" }],
      skills: ["handbook/returns.md"],
    });
  });

  it("takes a provider's model with its settings, some tools of MCP servers, and a remote agent", async () => {
    shop = await startScripted({ list: () => ({ tools: [tool("find_order"), tool("delete_order")] }) });
    const connections = {
      shop: { type: "mcp", url: shop.url },
      tracker: { type: "mcp", url: "${TRACKER_URL}" },
      travel: { type: "a2a", url: shop.url },
    };
    await writeFile(
      join(editor.folder, "connections.agent.yaml"),
      Object.entries(connections)
        .map(([name, spec]) => stringify({ kind: "Connection", metadata: { name }, spec }))
        .join("---\n"),
    );
    await editor.openFile("connections.agent.yaml");
    await editor.lens("Test connection").waitFor();
    await editor.command("Agent Graph: New Agent...");
    await type("agent called", "Desk");
    await type("its job", "");
    await type("Which team", "");
    await type("someone ask", "Hello");
    await type("its role", "Be brief.");
    await asked("Which model");
    await row("ollama").click();
    await type("called at ollama", "qwen3:4b");
    await tick("settings to change", "top_p", "length of a reply");
    await type("share of likely words", "1.5");
    await type("from 0 to 1, such as", "0.8");
    await type("longest reply", "200");
    await tick("only the tools", "shop", "tracker");
    await asked("tools of shop");
    assert.equal(shop.requests.length, 0);
    await row("Choose among").click();
    await tick("one tool of shop", "find_order");
    await asked("tools of tracker");
    await row("Choose among").click();
    await type("TRACKER_URL", "search, comment");
    await tick("may search");
    await tick("procedures");
    await tick("Enter to finish", "travel", "Limit the wait");
    await type("longest wait", "30");

    await (await editor.view("graph")).getByRole("heading", { name: "desk" }).waitFor();
    const text = await readFile(join(editor.folder, "desk.agent.yaml"), "utf8");
    const { model, top_p, max_tokens, tools } = parseAllDocuments(text)[0].toJS().spec.steps[0].agent;
    assert.deepEqual([model, top_p, max_tokens], ["ollama/qwen3:4b", 0.8, 200]);
    assert.deepEqual(tools, [
      { mcp: "shop", allow: ["find_order"] },
      { mcp: "tracker", allow: ["search", "comment"] },
      { a2a: "travel", timeout: 30 },
    ]);
  });

  it("runs the first from the side view, which then lists the run", async () => {
    const workflow = sideBar
      .getByRole("tree", { name: "Workflows" })
      .getByRole("treeitem", { name: /order-help/ });
    await workflow.hover();
    await workflow.getByRole("button", { name: "Run", exact: true }).click();
    await editor.say("order-help", "Hello");
    await runStatus(await editor.view("playground"), "Completed").waitFor();
    await page.locator(".activitybar").getByRole("tab", { name: "Agent Graph" }).click();
    const run = sideBar.getByRole("treeitem", { name: /order-help, Completed/ });
    await run.waitFor();
    await page.locator(".part.panel").waitFor({ state: "hidden" });
    await run.click();
    await page.locator(".part.panel").waitFor();
    await runStatus(await editor.view("trace"), "Completed").waitFor();
  });

  it("drops a deleted file's workflow from the side view", async () => {
    await editor.command("View: Close All Editors");
    await rm(join(editor.folder, "rag-assistant.agent.yaml"));
    await sideBar.getByRole("treeitem", { name: /rag-assistant/ }).waitFor({ state: "detached" });
  });

  it("has a walkthrough whose pages ship", async () => {
    await editor.command("Agent Graph: Get Started");
    await page.locator(".getting-started-step", { hasText: "Make an agent" }).waitFor();
    assert.equal(await page.getByRole("tab", { name: /Setup VS Code/ }).count(), 0);
    await page
      .frameLocator(".getting-started-media iframe")
      .frameLocator("#active-frame")
      .getByText("An agent is a file")
      .waitFor();
    const { contributes } = JSON.parse(await readFile("package.json", "utf8"));
    const shipped = await JSZip.loadAsync(await readFile(packagedVsix));
    for (const { media } of contributes.walkthroughs[0].steps)
      assert.ok(shipped.file(`extension/${media.markdown}`));
  });
});
