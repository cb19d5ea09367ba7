import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { workflowIn } from "../../language/project/snapshot.ts";
import { openFile, snapshotOf } from "../../runner/host.ts";
import { Runs } from "../../runner/runs.ts";

const CLI = process.env.AGENTGRAPH_CLI ?? fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const cleanups = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** Closes a server, or anything else with `close`, when the test ends. */
export async function kept(starting) {
  const started = await starting;
  cleanups.push(() => started.close());
  return started;
}

export function dedent(block) {
  const lines = block.replace(/^\n/, "").trimEnd().split("\n");
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return `${lines.map((line) => line.slice(indent)).join("\n")}\n`;
}

function indented(block, spaces) {
  return dedent(block).replaceAll(/^(?=.)/gm, " ".repeat(spaces));
}

/** A document of any kind, from the YAML of its `spec`. */
export function document(kind, name, spec) {
  return `---\nkind: ${kind}\nmetadata: { name: ${name} }\nspec:\n${indented(spec, 2)}`;
}

/** A workflow, from the YAML of its steps and of the rest of its `spec`. */
export function workflow(steps, rest = "", name = "main") {
  return document("Workflow", name, `${rest && dedent(rest)}steps:\n${indented(steps, 2)}`);
}

export function modelAt(server, more = "", name = "default") {
  return document(
    "AgentModel",
    name,
    `provider: openai\nmodel: fake\napi_base: ${server.url}\n${more && dedent(more)}`,
  );
}

/** A project in a temporary folder. A text alone becomes `main.agent.yaml`. */
export function project(files, environment = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "agentgraph é ")));
  cleanups.push(() => rmSync(root, { recursive: true, force: true }));
  const host = { environment, user: "tester" };
  const events = [];
  const write = (name, content) => {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  };
  for (const entry of Object.entries(typeof files === "string" ? { "main.agent.yaml": files } : files))
    write(...entry);

  const open = () => kept(Runs.open(root, host, (runId, event) => events.push({ runId, ...event })));
  let opened;
  const runs = () => (opened ??= open());
  const snapshot = async (name = "main") => {
    const source = await openFile(join(root, "main.agent.yaml"), root, host);
    return snapshotOf(workflowIn(source.file, source.project, name), source.project);
  };
  const start = (args, env = {}) => {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, ...environment, ...env },
    });
    cleanups.push(() => child.kill("SIGKILL"));
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr, [code]]) => ({
        code,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout);
        },
      }),
    );
    return { child, done };
  };
  return {
    root,
    host,
    events,
    write,
    runs,
    snapshot,
    run: async (input, options = {}) => (await runs()).start(await snapshot(), { input, ...options }),
    start,
    cli: (...args) => start(args).done,
  };
}

/** `id`, `id:signal` or `id!` for each visit that finished, in order, without the skipped. */
export function pathOf(result) {
  const label = ({ id, status, signal }) =>
    id + (status === "failed" ? "!" : "") + (signal && signal !== "default" ? `:${signal}` : "");
  return result.steps
    .filter(({ status }) => status !== "skipped")
    .map(label)
    .join(" ");
}
