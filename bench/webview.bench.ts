import { launchChromium } from "../scripts/editor/chromium.ts";
import { removeFolder, temporaryFolder } from "../scripts/support/folders.ts";
import type { Benchmark, Comparison } from "./support/comparison.ts";
import { measureCanvas } from "./webview/canvas.ts";
import { longTrace, measureRuns } from "./webview/runs.ts";

/** Browsers call a task long from 50 ms on. */
function task(work: string, ours: number): Comparison {
  return { work: `Longest task: ${work}`, peerName: "a long task", unit: "ms", ours, peer: 50, goal: 1 };
}

export const benchmark: Benchmark = async () => {
  const [folder, browser] = await Promise.all([temporaryFolder(), launchChromium()]);
  try {
    const [layouts, tasks]: [Comparison[], Comparison[]] = [[], []];
    for (const steps of [20, 200, 1000]) {
      const { layout, taskWithLayout, taskWithoutLayout } = await measureCanvas(browser, folder, steps);
      const size = `${steps.toLocaleString("en-US")} steps`;
      layouts.push({ work: `Layout, ${size}`, peerName: "dagre", unit: "ms", goal: 0.5, ...layout });
      tasks.push(
        task(`adding a step, ${size}`, taskWithLayout),
        task(`editing a setting, ${size}`, taskWithoutLayout),
      );
    }
    const runs = await measureRuns(browser, await longTrace(folder));
    return [...layouts, ...tasks, ...Object.entries(runs).map(([work, time]) => task(work, time))];
  } finally {
    await browser.close();
    await removeFolder(folder);
  }
};
