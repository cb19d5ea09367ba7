import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import type { Browser, Page } from "playwright-core";
import type { GraphPicture } from "../../protocol/outline.ts";
import { localHost, openFile } from "../../runner/host.ts";
import { graphOf } from "../../server/features/picture.ts";
import { toDiagram } from "../../webview/graph/diagram.ts";
import { topologyOf } from "../../webview/graph/layout/topology.ts";
import { workflowOf } from "../language/workflow.ts";
import { interleaved, median, medians } from "../support/comparison.ts";
import { longestTask, openView, prepare } from "./page.ts";

const ROUNDS = 5;

export interface CanvasFigures {
  layout: { ours: number; peer: number };
  taskWithLayout: number;
  taskWithoutLayout: number;
}

async function pictureOf(folder: string, text: string): Promise<GraphPicture> {
  const path = join(folder, "tickets.agent.yaml");
  await writeFile(path, text);
  const { picture } = graphOf(await openFile(path, folder, localHost()), "", 0);
  assert.ok(picture);
  return picture;
}

async function bareDagre(browser: Browser): Promise<(picture: GraphPicture) => Promise<number>> {
  const entryPoints = [join(import.meta.dirname, "bare-dagre.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false });
  const page = await browser.newPage();
  const worker = await page.evaluateHandle(
    (source) => new Worker(URL.createObjectURL(new Blob([source]))),
    outputFiles[0]?.text ?? "",
  );
  return (picture) =>
    worker.evaluate(
      (thread, json) =>
        new Promise<number>((resolve, reject) => {
          thread.onmessage = ({ data }: MessageEvent<number>) => resolve(data);
          thread.onerror = ({ message }) => reject(new Error(message));
          thread.postMessage(JSON.parse(json));
        }),
      JSON.stringify(topologyOf(toDiagram(picture))),
    );
}

/** Sends the picture, and waits until the step is drawn with that text. Gives the time of sending. */
async function drawing(
  page: Page,
  picture: GraphPicture,
  step: string,
  text: string,
): Promise<() => Promise<number>> {
  const workflow = { uri: "file:///tickets.agent.yaml", name: picture.workflow, index: 0 };
  const send = await prepare(page, [{ type: "graph", workflow, picture, stale: false, problems: [] }]);
  return async () => {
    const start = await send();
    await page.waitForFunction(
      ([id, words = ""]) => document.querySelector(`[data-id="step:${id}"]`)?.textContent.includes(words),
      [step, text],
      { polling: 20, timeout: 120_000 },
    );
    return start;
  };
}

export async function measureCanvas(browser: Browser, folder: string, steps: number): Promise<CanvasFigures> {
  const [page, dagre] = [await openView(browser, "graph"), await bareDagre(browser)];
  const layouts = (): Promise<number[]> => page.evaluate(() => answers);
  let [text, edits, step] = [workflowOf(steps), 0, ""];

  /** Writes a new first step, which moves every other one down. */
  async function addStep(): Promise<() => Promise<number>> {
    step = `added_${++edits}`;
    text = text.replace(/^ {2}- /m, `  - { id: ${step}, kind: Template, template: new }\n$&`);
    return drawing(page, await pictureOf(folder, text), step, step);
  }
  async function retype(): Promise<() => Promise<number>> {
    const words = `typed ${++edits}`;
    text = text.replace(new RegExp(`(id: ${step}, kind: Template, template: )[^}]*`), `$1${words} `);
    return drawing(page, await pictureOf(folder, text), step, words);
  }
  async function longestTasks(edit: typeof addStep): Promise<number> {
    const tasks: number[] = [];
    for (let round = 0; round < ROUNDS; round++) tasks.push(await longestTask(browser, page, await edit()));
    return median(tasks);
  }

  const sides = {
    async ours(): Promise<number> {
      const start = await (await addStep())();
      return ((await layouts()).at(-1) ?? Number.NaN) - start;
    },
    peer: async (): Promise<number> => dagre(await pictureOf(folder, text)),
  };
  await interleaved(1, sides, (side) => side());
  const layout = medians(await interleaved(ROUNDS, sides, (side) => side()));
  const taskWithLayout = await longestTasks(addStep);
  const taskWithoutLayout = await longestTasks(retype);
  assert.equal((await layouts()).length, 1 + 2 * ROUNDS, "Each added step, and no other edit, is laid out.");
  await Promise.all(browser.contexts().map((context) => context.close()));
  return { layout, taskWithLayout, taskWithoutLayout };
}
