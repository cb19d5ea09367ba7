import axe from "axe-core";
import type { Frame, Locator } from "playwright-core";
import { type EditorOptions, openEditor } from "../support/editor.ts";
import { eventually } from "../support/eventually.ts";

export const fixtures = `${import.meta.dirname}/workspace`;

let latestPage;

afterEach(async function () {
  if (this.currentTest.state !== "failed" || !latestPage || latestPage.isClosed()) return;
  const name = this.currentTest.title.replaceAll(/\W+/g, "-").slice(0, 80);
  await latestPage.screenshot({ path: `${import.meta.dirname}/../../.cache/failures/${name}.png` });
});

/** The editor's window, in the words that a user has for its parts. */
export async function openWorkbench({ file, ...options }: EditorOptions, { fileInAddress = false } = {}) {
  const editor = await openEditor({ folder: fixtures, ...options, ...(fileInAddress && { file }) });
  // A file in the address comes to the front again at each reload.
  if (!fileInAddress) await editor.openFile(file);
  const { page } = editor;
  latestPage = page;
  const quickInput = page.locator(".quick-input-widget");
  const text = page.locator(".editor-group-container").first();
  const pageErrors: string[] = [];
  page.on(
    "console",
    (message) =>
      /Content Security Policy/.test(message.text()) &&
      message.type() === "error" &&
      pageErrors.push(message.text()),
  );

  async function view(name: "graph" | "trace" | "playground" | "evaluation" | "operations"): Promise<Frame> {
    return eventually(async () => {
      for (const frame of page.frames()) {
        if (await frame.locator(`body[data-view="${name}"] main > *`).count()) return frame;
      }
      throw new Error(`The ${name} is not open.`);
    });
  }

  async function answer(title: string, value: string) {
    await quickInput.locator(".quick-input-title", { hasText: title }).waitFor();
    await quickInput.locator("input[type=text], input[type=password]").fill(value);
    await page.keyboard.press("Enter");
  }

  const lens = (title: string): Locator => text.locator(".codelens-decoration a", { hasText: title }).first();
  const line = (content: string): Locator => text.locator(".view-line", { hasText: content }).first();

  /** The playground, once a command has turned it to the workflow. */
  async function chatWith(workflow: string): Promise<Frame> {
    const chat = await view("playground");
    await chat.getByRole("heading", { name: workflow, exact: true }).waitFor();
    await chat.locator(".composer :focus").waitFor();
    return chat;
  }

  async function playground(workflow: string): Promise<Frame> {
    await lens("Run").click();
    return chatWith(workflow);
  }

  async function traceOf(turn: Locator): Promise<Frame> {
    await button(turn, "Trace").click();
    const trace = await view("trace");
    await trace.getByText((await turn.getAttribute("aria-label")).toLowerCase()).waitFor();
    return trace;
  }

  return {
    ...editor,
    quickInput,
    text,
    pageErrors,
    view,
    answer,
    lens,
    line,
    notification: (message: string) => page.locator(".notification-toast", { hasText: message }),
    statusBar: (content: string) => page.locator(".statusbar-item", { hasText: content }),
    cursorOnLine: (number: string) =>
      text
        .locator(".active-line-number", { hasText: new RegExp(`^(${number})$`) })
        .first()
        .waitFor(),
    async clickEndOf(content: string) {
      await line(content).click({ position: { x: 2, y: 8 } });
      await page.keyboard.press("End");
    },
    async clickGutter(content: string) {
      const { y, height } = await line(content).boundingBox();
      const { x, width } = await text.locator(".testing-run-glyph").first().boundingBox();
      await page.mouse.click(x + width / 2, y + height / 2);
    },
    outputLine: (content: RegExp) => page.locator(".part.panel .view-line", { hasText: content }).first(),
    async showOutput() {
      await editor.command("Output: Show Output Channels...");
      await quickInput.getByText("Agent Graph", { exact: true }).click();
    },
    playground,
    /** Sends a message, after Run or Debug. */
    async say(workflow: string, message: string) {
      const input = (await chatWith(workflow)).getByLabel("Message");
      await input.fill(message);
      await input.press("Enter");
    },
    /** Runs it from the playground, and turns to its trace. */
    async run(workflow: string, input: string) {
      const chat = await playground(workflow);
      await chat.getByLabel("Message").fill(input);
      return traceOf(await send(chat));
    },
    traceOf,
  };
}

export const step = (graph: Frame, id: string) => graph.locator(`[data-id="step:${id}"]`);
export const stepWith = (graph: Frame, id: string, status: string) =>
  step(graph, id).locator(`.step[data-status="${status}"]`);
export const runStatus = (view: Frame, status: string) => view.locator(".run-status", { hasText: status });
export const button = (view: Frame | Locator, name: string) =>
  view.getByRole("button", { name, exact: true });

/** Presses Send, and gives the turn that it starts. */
export async function send(chat: Frame): Promise<Locator> {
  const runs = () => chat.locator(".chat-turn").evaluateAll((turns) => turns.map((turn) => turn.ariaLabel));
  const before = await runs();
  await button(chat, "Send").click();
  return eventually(async () => {
    const name = (await runs()).find((run) => !before.includes(run));
    if (!name) throw new Error("No run has started.");
    return chat.getByRole("article", { name });
  });
}

export async function seriousFindings(view) {
  await view.evaluate(axe.source);
  const { violations } = await view.evaluate(() => axe.run());
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
