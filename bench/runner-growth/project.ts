import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { Json } from "../../language/json.ts";
import type { RunResult } from "../../protocol/results.ts";
import { storePath } from "../../runner/store/sqlite.ts";
import { repository } from "../../scripts/support/folders.ts";
import { timed } from "../support/comparison.ts";

const CLI = process.env.AGENTGRAPH_CLI ?? join(repository, "dist/cli.js");
const MEGABYTE = 1024 * 1024;

export interface Sample {
  seconds: number;
  /** The command's own, without that of the processes that it starts. */
  processorSeconds: number;
  megabytes: number;
  storeMegabytes: number;
}

/** Something to time at a size, and at a tenth of it. `#` in a name stands for the size. */
export interface Work {
  name: string;
  size: number;
  run(project: Project, size: number): Promise<void>;
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function document(kind: string, name: string, spec: object): string {
  return `---\n${JSON.stringify({ kind, metadata: { name }, spec })}\n`;
}

/** A step without an id is named by its place. */
export function workflow(steps: object[], name = "main"): string {
  const lines = steps.map((step, index) => `    - ${JSON.stringify({ id: `s${index}`, ...step })}\n`);
  return `---\nkind: Workflow\nmetadata: { name: ${name} }\nspec:\n  limits: { max_steps: 1000000 }\n  steps:\n${lines.join("")}`;
}

export const template = (text: Json, more = {}): object => ({ kind: "Template", template: text, ...more });

/** A folder in which the built command is run, each time as a process of its own. */
export class Project {
  readonly root: string;
  /** That of the services on loopback. */
  readonly url: string;
  /** By the label that the command was timed under. */
  readonly samples = new Map<string, Sample>();

  constructor(root: string, url: string) {
    this.root = root;
    this.url = url;
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text);
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  /** Gives what the command printed. Without a label, its figures are not kept. */
  async print(args: string[], label?: string): Promise<string> {
    const env = { USAGE_FILE: join(this.root, ".usage") };
    const [milliseconds, { stdout, stderr, exitCode }] = await timed(() =>
      execa(process.execPath, ["--import", import.meta.resolve("./usage.js"), CLI, ...args], {
        cwd: this.root,
        env,
        reject: false,
        timeout: 120_000,
      }),
    );
    assert.ok(exitCode === 0 || exitCode === 3, `${args.join(" ")}: ${(stderr || stdout).slice(-1000)}`);
    const usage = JSON.parse(this.read(".usage")) as NodeJS.ResourceUsage;
    if (label !== undefined) {
      this.samples.set(label, {
        seconds: milliseconds / 1000,
        processorSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
        megabytes: usage.maxRSS / 1024,
        storeMegabytes: (statSync(storePath(this.root), { throwIfNoEntry: false })?.size ?? 0) / MEGABYTE,
      });
    }
    return stdout;
  }

  async json<Result = RunResult>(args: string[], label?: string): Promise<Result> {
    return JSON.parse(await this.print([...args, "--json"], label)) as Result;
  }

  /** Times a run of `main`, with its progress shown as by default, and checks its output. */
  async expect(output: Json, text: string, ...args: string[]): Promise<void> {
    this.write("main.agent.yaml", text);
    const run = ["run", "main.agent.yaml", "--workflow", "main", "--allow-side-effects", ...args];
    const printed = await this.print(run, "");
    assert.deepEqual(typeof output === "string" ? printed : JSON.parse(printed), output);
  }
}
