import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import manifest from "../../package.json" with { type: "json" };
import { repository } from "../../scripts/support/folders.ts";
import { document, project, workflow } from "../support/project.ts";

const AGENTS =
  workflow(`
    - { id: shout, kind: Functional, script: { language: javascript, code: "return input.toUpperCase();" } }
    - { id: ask, kind: HumanInTheLoop, human: { message: Send it }, routes: { approved: END, rejected: END } }`) +
  document(
    "Tests",
    "main",
    "workflow: main\ncases: [{ id: one, input: a, mocks: { ask: { signal: approved } }, expected: { equals: A } }]",
  );

const PROGRAM = `
import { load, type RunResult } from "agent-graph";

const project = await load("agents", { user: "robot" });
const problems = await project.check();
const refusal = await project.publish("main", { requireEvaluation: true }).catch((error: Error) => error.message);
const [evaluation] = await project.evaluate("main");
const { version, hash } = await project.publish("main", { requireEvaluation: true });
const rollout = await project.deploy("main@" + version);
const seen: string[] = [];
const waiting: RunResult = await project.run("main@1", { input: "hi", onEvent: ({ type }) => seen.push(type) });
const { output } = await project.decide(waiting.approvals[0].id, "approved");
const stop = new AbortController();
const stopped = await project.run("main", { input: "hi", signal: stop.signal, onEvent: () => stop.abort() });
// @ts-expect-error: the types are real ones.
void waiting.steps[0].nothing;
console.log(JSON.stringify([problems, String(refusal).slice(0, 33), evaluation.hash === hash, rollout.version, seen[0], output, stopped.status]));
`;

describe("the library", () => {
  it("is typed, and works outside the checkout as npm packs it", async () => {
    const { root } = project({
      "package.json": '{ "type": "module" }',
      "agents/main.agent.yaml": AGENTS,
      "main.ts": PROGRAM,
    });
    // From a copy, since npm 10 runs "prepare" whatever it is told, which would rebuild what other tests are running.
    const copy = project({ "package.json": JSON.stringify({ ...manifest, scripts: {} }) }).root;
    for (const name of [".npmignore", "dist", "schemas", "examples"])
      cpSync(join(repository, name), join(copy, name), { recursive: true });
    const packed = await execa({ cwd: copy })`npm pack --silent --pack-destination ${root}`;
    const here = execa({ cwd: root, preferLocal: true, localDir: repository });
    await here`npm install --offline --no-audit --no-fund ${join(root, packed.stdout.trim())}`;
    await here`tsc --strict --module nodenext main.ts`;
    assert.deepEqual(JSON.parse((await here`node main.js`).stdout), [
      [],
      '"main" needs a passing evaluation',
      true,
      1,
      "run.started",
      "HI",
      "cancelled",
    ]);
    const listed = await here`npm exec --offline -- agentgraph versions --project agents`;
    assert.match(listed.stdout, /^main@1 .* evaluated {2}serves 100%$/);
  }).timeout(120_000);
});
