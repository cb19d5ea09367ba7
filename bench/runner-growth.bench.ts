import { COMMANDS } from "./runner-growth/commands.ts";
import { HEAD, rowsFor } from "./runner-growth/measure.ts";
import { startServices } from "./runner-growth/services.ts";
import { SHAPES } from "./runner-growth/shapes.ts";
import { STEPS } from "./runner-growth/steps.ts";
import { type Benchmark, markdownOf } from "./support/comparison.ts";

/** There is no peer: each piece of work is set against itself at a tenth of the size. */
export const benchmark: Benchmark = async () => {
  const services = await startServices();
  try {
    const rows: string[][] = [];
    for (const work of [...STEPS, ...SHAPES, ...COMMANDS]) rows.push(...(await rowsFor(work, services.url)));
    return markdownOf(HEAD, rows);
  } finally {
    services.close();
  }
};
