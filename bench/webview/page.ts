import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import type { ToView, ViewName } from "../../protocol/webview.ts";
import { repository } from "../../scripts/support/folders.ts";

declare global {
  /** When each of the page's workers answered. */
  var answers: number[];
  var isReady: boolean | undefined;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds of the thread's own processor time. */
  tdur?: number;
  args: { name?: string };
}

/** Runs in the page, in the editor's place. */
function standIn(): void {
  const api = { postMessage: () => (globalThis.isReady = true), getState() {}, setState() {} };
  Object.assign(globalThis, { acquireVsCodeApi: () => api, answers: [] });
  globalThis.Worker = class extends Worker {
    constructor(source: string | URL) {
      super(source);
      this.addEventListener("message", () => answers.push(performance.now()));
    }
  };
}

/** One of the built views, in a page of its own. */
export async function openView(browser: Browser, view: ViewName): Promise<Page> {
  const asset = (name: string): { path: string } => ({ path: join(repository, "dist/webview", name) });
  const page = await browser.newPage({
    viewport: { width: view === "playground" ? 400 : 1200, height: 800 },
  });
  await page.setContent(`<!doctype html><body data-view="${view}">`);
  await page.evaluate(standIn);
  await page.addStyleTag(asset("styles.css"));
  await page.addScriptTag(asset(`${view}.js`));
  await page.waitForFunction(() => globalThis.isReady);
  return page;
}

/** Hands the messages to the page now, so that taking them in is not measured. The function sends them. */
export async function prepare(page: Page, messages: ToView[], gapMs = 0): Promise<() => Promise<number>> {
  const held = await page.evaluateHandle((json) => JSON.parse(json) as unknown[], JSON.stringify(messages));
  return () =>
    held.evaluate(async (list, gap) => {
      const start = performance.now();
      for (const message of list) {
        postMessage(message, "*");
        await new Promise((resolve) => setTimeout(resolve, gap));
      }
      return start;
    }, gapMs);
}

/** Processor time, which other programs' load does not add to as it does to the clock's. */
export async function longestTask(
  browser: Browser,
  page: Page,
  work: () => Promise<unknown>,
): Promise<number> {
  await browser.startTracing(page, { categories: ["toplevel"] });
  await work();
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
  const { traceEvents } = JSON.parse(String(await browser.stopTracing())) as { traceEvents: TraceEvent[] };
  const threadOf = ({ pid, tid }: TraceEvent): string => `${pid}/${tid}`;
  const uiThreads = new Set(traceEvents.filter(({ args }) => args.name === "CrRendererMain").map(threadOf));
  const tasks = traceEvents.filter(
    (event) => event.name.endsWith("RunTask") && uiThreads.has(threadOf(event)),
  );
  if (tasks.length === 0) throw new Error("The browser's trace has no task of the page.");
  return tasks.reduce((longest, { tdur = 0 }) => Math.max(longest, tdur), 0) / 1000;
}
