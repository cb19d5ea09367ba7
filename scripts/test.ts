// `npm test`, and with the name of a suite `npm run test:host`, `test:ui` and `test:live`.
import { Argument, program } from "commander";
import { chooseEditor, chooseEditorToDrive } from "./editor/choose.ts";
import { findChromium } from "./editor/chromium.ts";
import { withLiveModel } from "./live/ollama.ts";
import { installFromPyPi } from "./live/python.ts";
import { fetchDataServers } from "./support/data-servers.ts";
import { fetchDeliveryTools } from "./support/delivery-tools.ts";
import { examples } from "./support/folders.ts";
import { ScriptError } from "./support/script.ts";
import { build, packageExtension, runTool } from "./support/tasks.ts";
import { packagedVsix } from "./support/vsix.ts";
import { runHostSuite } from "./testing/host-suite.ts";
import { runSlowSuite, runUnitSuite } from "./testing/mocha-suite.ts";
import type { Tally } from "./testing/tally.ts";

interface Stage {
  title: string;
  run(): Promise<Tally | void>;
  /** Later stages cannot run without it. */
  essential?: boolean;
  /** The next stage does not wait for it. */
  isAside?: boolean;
}

const PYTHON_CLIENTS = ["openapi-python-client==0.29.1", "openai==3.77.0", "mypy==2.5.0"];

program
  .name("npm test --")
  .addArgument(new Argument("[suite]", "run this suite alone").choices(["host", "ui", "live"]))
  .option("-g, --grep <pattern>", "in that suite, run only the tests whose title matches")
  .parse();
const suite = program.args[0] as "host" | "ui" | "live" | undefined;
const { grep } = program.opts<{ grep?: string }>();
if (grep && !suite)
  program.error("--grep needs one suite: npm run test:unit, test:host, test:ui or test:live.");

/** Downloads happen here, where no test's time limit runs. */
async function fetchEditors(): Promise<void> {
  const editors = [await chooseEditor(), await chooseEditorToDrive()];
  if (editors.some(({ kind }) => kind === "code-server")) await findChromium();
  // Spares each suite another attempt at a download that has just failed.
  if (editors.every(({ kind }) => kind === "code-server")) process.env.AGENTGRAPH_EDITOR = "code-server";
}

const checks: Stage[] = [
  { title: "Formatting", run: () => runTool("biome", "format", ".") },
  { title: "Lint", run: () => runTool("npm", "run", "-s", "lint") },
  { title: "Types", run: () => runTool("npm", "run", "-s", "typecheck") },
];
const building: Stage = { title: "Build", run: build, essential: true };
const packaging: Stage = { title: "Package", run: packageExtension, essential: true };
const editors: Stage = { title: "Editor", run: fetchEditors, essential: true };
const dataServers: Stage = { title: "Database and storage servers", run: fetchDataServers };
const deliveryTools: Stage = { title: "Helm, Kubernetes and actionlint", run: fetchDeliveryTools };
const unit: Stage = { title: "Unit tests", run: runUnitSuite, isAside: true };
const host: Stage = {
  title: "Tests in the extension host",
  run: () => runHostSuite({ tests: "test/host/*.test.ts", vsix: packagedVsix, workspace: examples, grep }),
};
const ui: Stage = {
  title: "Tests in the editor's window",
  run: () => runSlowSuite("test/ui/*.test.ts", grep),
};
const live: Stage = {
  title: "Tests on a real model",
  async run() {
    const LIVE_PYTHON = await installFromPyPi("python-clients", PYTHON_CLIENTS);
    return withLiveModel((env) => runSlowSuite("test/live/*.test.ts", grep, { ...env, LIVE_PYTHON }));
  },
};

const plans = {
  all: [...checks, building, packaging, editors, dataServers, deliveryTools, unit, host, ui],
  host: [building, packaging, editors, host],
  ui: [building, packaging, editors, ui],
  live: [building, live],
};

/** A check that passes adds nothing to the count of tests. One that fails counts as a failure. */
async function runStage(stage: Stage): Promise<Tally> {
  console.log(`▸ ${stage.title}`);
  try {
    return (await stage.run()) ?? { passed: 0, failed: 0 };
  } catch (error) {
    console.error(error instanceof ScriptError ? error.message : error);
    return { passed: 0, failed: 1 };
  }
}

const total: Tally = { passed: 0, failed: 0 };
const failedStages: string[] = [];
const running: Promise<unknown>[] = [];
for (const stage of plans[suite ?? "all"]) {
  const failures = runStage(stage).then(({ passed, failed }) => {
    total.passed += passed;
    total.failed += failed;
    if (failed > 0) failedStages.push(stage.title);
    return failed;
  });
  running.push(failures);
  if (!stage.isAside && (await failures) > 0 && stage.essential) break;
}
await Promise.all(running);

if (failedStages.length > 0) console.log(`\nFailed: ${failedStages.join(", ")}`);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
