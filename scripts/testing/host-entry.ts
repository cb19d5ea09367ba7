import { globSync } from "node:fs";
import { join } from "node:path";
import type MochaClass from "mocha";
import { recordTally } from "./tally.ts";

// Mocha is an ES module, and the bundler would take its namespace for its default export.
const Mocha = (require("mocha") as { default: typeof MochaClass }).default;

/** Called by the extension host. This file is bundled as CommonJS, beside the bundled tests. */
export function run(): Promise<void> {
  const grep = process.env.AGENTGRAPH_GREP || undefined;
  const mocha = new Mocha({ timeout: 60_000, slow: 10_000, forbidOnly: true, color: false, grep });
  for (const file of globSync("*.test.cjs", { cwd: __dirname }).sort()) mocha.addFile(join(__dirname, file));
  return new Promise((resolve, reject) => {
    recordTally(mocha.run((failures) => (failures ? reject(new Error(`${failures} failed`)) : resolve())));
  });
}
