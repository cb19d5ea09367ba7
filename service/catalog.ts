import * as fs from "node:fs/promises";
import { join } from "node:path";
import type { Trigger } from "../language/documents/trigger.ts";
import { scanProject } from "../language/project/load.ts";
import type { Project } from "../language/project/project.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import { formatRef, VERSIONS_FOLDER } from "../language/versions/reference.ts";
import { type Admit, type DeployedWorkflow, deployedIn, type Refusal } from "../runner/versions/deployed.ts";
import type { Log } from "./refusal.ts";
import { Rules } from "./rules.ts";

/** The version whose description, input and trigger stand for the workflow, also beside a canary. */
export function mainOf({ versions: [main] }: DeployedWorkflow): Snapshot {
  return main.snapshot;
}

export function triggerOf({ spec }: Snapshot): Trigger {
  return (spec.trigger ?? {}) as Trigger;
}

/** As `POST /refunds`. */
export function addressOf(workflow: DeployedWorkflow): string | undefined {
  const { path, method = "POST" } = triggerOf(mainOf(workflow));
  return path && `${method} ${path}`;
}

function labelOf({ name, versions: [main, canary] }: DeployedWorkflow): string {
  const trial = canary ? `, and ${formatRef({ name, ...canary })} for ${canary.weight}% of sessions` : "";
  return `Serving ${formatRef({ name, ...main })}${trial}.`;
}

/** What is served now. It follows the project's files. */
export class Catalog {
  workflows = new Map<string, DeployedWorkflow>();
  /** By `addressOf`. */
  addresses = new Map<string, DeployedWorkflow>();
  refusals: Refusal[] = [];
  rules: Rules;
  private readonly project: Project;
  private readonly log: Log;
  private readonly admit: Admit;
  /** The file of each workflow's Deployment. */
  private files = new Map<string, string>();
  private stamp = "";
  private logged = new Set<string>();

  constructor(project: Project, log: Log, admit: Admit) {
    this.admit = admit;
    this.project = project;
    this.log = log;
    this.rules = new Rules(project, []);
  }

  /** It polls, since mounted volumes often report no changes. */
  async refresh(): Promise<void> {
    const { project } = this;
    const versions = [...(project.allPaths ?? [])].filter((path) => path.startsWith(`${VERSIONS_FOLDER}/`));
    const paths = [
      project.root,
      join(project.root, ".env"),
      ...project.folders,
      ...project.files.keys(),
      ...versions.map((path) => join(project.root, path)),
    ];
    const stats = await Promise.all(paths.map((path) => fs.stat(path).catch(() => undefined)));
    const stamp = stats.map((one) => `${one?.ino} ${one?.size} ${one?.ctimeMs}`).join();
    if (stamp === this.stamp) return;
    await this.load();
    this.stamp = stamp;
  }

  private async load(): Promise<void> {
    const { project, workflows: before } = this;
    await scanProject(fs, project);
    const { workflows: sound, refusals } = await deployedIn(project, this.admit);
    const files = new Map([
      ...this.files,
      ...project
        .documentsOf("Deployment")
        .map(({ name, file }) => [name, project.relative(file.path)] as const),
    ]);
    const wanted = new Map(sound.map((workflow) => [workflow.name, workflow]));
    // A slip in a Deployment must not take down what it was serving.
    for (const [name, workflow] of before) {
      const isRefused = refusals.some((one) =>
        one.name === "" ? one.file === files.get(name) : one.name === name,
      );
      if (isRefused && !wanted.has(name)) wanted.set(name, workflow);
    }

    const addresses = new Map<string, DeployedWorkflow>();
    const holds = (workflow: DeployedWorkflow): number =>
      Number(this.addresses.get(addressOf(workflow) ?? "")?.name === workflow.name);
    for (const workflow of [...wanted.values()].sort((one, other) => holds(other) - holds(one))) {
      const { name } = workflow;
      const address = addressOf(workflow);
      if (address === undefined) continue;
      const holder = addresses.get(address)?.name;
      if (holder === undefined) addresses.set(address, workflow);
      else {
        const reason = `"${holder}" has the trigger ${address} already, so "${name}" is served without it.`;
        refusals.push({ name, file: files.get(name) ?? "", reason });
      }
    }

    const snapshots = [...wanted.values()].flatMap(({ versions }) =>
      versions.flatMap((one) => one?.snapshot ?? []),
    );
    this.rules = new Rules(project, snapshots, this.rules);
    this.workflows = wanted;
    this.addresses = addresses;
    this.refusals = refusals;
    this.files = files;
    this.report([...before.keys()].filter((name) => !wanted.has(name)));
  }

  private report(dropped: string[]): void {
    const lines = new Set([
      ...dropped.map((name) => `No longer serving ${name}.`),
      ...this.refusals.map(({ name, file, reason }) => `Refused ${name || file}: ${reason}`),
      ...Array.from(this.workflows.values(), labelOf),
      ...(this.workflows.size === 0
        ? ['Nothing is deployed. Use "agentgraph publish", then "agentgraph deploy".']
        : []),
    ]);
    for (const line of lines) if (!this.logged.has(line)) this.log(line);
    this.logged = lines;
  }
}
