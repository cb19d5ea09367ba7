import { join } from "node:path";
import { compileWorkflow, stepsOf } from "../../language/graph/workflow.ts";
import { own } from "../../language/json.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { END } from "../../language/steps/definition.ts";
import type { Path } from "../../language/yaml/tree.ts";
import type { StepCoverage, WorkflowCoverage } from "../../protocol/coverage.ts";
import type { RunState } from "../../protocol/run-state.ts";

function uncovered({ spec }: Snapshot, document: Document): Map<string, StepCoverage> {
  const placeOf = (path: Path): { line: number; column: number } => {
    const { line, character } = document.positionOf(path);
    return { line: line + 1, column: character + 1 };
  };
  const steps = stepsOf(compileWorkflow(spec))
    .filter(({ isAside, step }) => !(isAside && step.typed?.definition.isRemark))
    .map(({ id, path, routes, isAside }) => ({
      id,
      ...placeOf([...path, "id"]),
      count: 0,
      // A tool gives its result to the agent, and takes no route.
      routes: (isAside ? [] : [...routes.values()]).map(({ signal, targets, ends, written }) => ({
        signal,
        to: [...targets.map((target) => target.id), ...(ends ? [END] : [])],
        ...placeOf(written ? [...path, "routes", signal] : [...path, "id"]),
        count: 0,
      })),
    }));
  return new Map(steps.map((step) => [step.id, step]));
}

/** Counts the visits and routes of test runs, in the workflows under test and in those that they can call. */
export class Coverage {
  private readonly documents = new Map<Document, Map<string, StepCoverage>>();
  private readonly snapshots = new Map<Snapshot, Map<string, StepCoverage>>();

  /** Suites of one workflow each have their own snapshot, and share its counts. */
  include(root: Snapshot, project: Project): void {
    const drafts = new Set([root]);
    for (const snapshot of drafts) {
      // A pinned version's steps are not the ones in the file.
      for (const callee of Object.values(snapshot.workflows).map((place) => root.callees[place]))
        if (callee && callee.version === undefined) drafts.add(callee);
      const document = project.files
        .get(join(project.root, snapshot.file))
        ?.documents.find(
          ({ kind, name, enabled }) => kind === "Workflow" && name === snapshot.name && enabled,
        );
      if (!document) continue;
      const steps = this.documents.get(document) ?? uncovered(snapshot, document);
      this.documents.set(document, steps);
      this.snapshots.set(snapshot, steps);
    }
  }

  add(root: Snapshot, { visits }: RunState): void {
    const owners = new Map<string | undefined, { snapshot?: Snapshot; name: string }>();
    for (const { key, step, parent, tool, signal } of visits.values()) {
      const slash = step.lastIndexOf("/");
      const name = step.slice(0, Math.max(slash, 0));
      const around = owners.get(parent) ?? { snapshot: root, name: "" };
      const snapshot =
        name === around.name ? around.snapshot : root.callees[own(around.snapshot?.workflows, name) ?? -1];
      owners.set(key, { snapshot, name });
      const counted = snapshot && !tool && this.snapshots.get(snapshot)?.get(step.slice(slash + 1));
      if (!counted) continue;
      counted.count++;
      const route = counted.routes.find((one) => one.signal === signal);
      if (route) route.count++;
    }
  }

  get workflows(): WorkflowCoverage[] {
    return Array.from(this.documents, ([{ name, file }, steps]) => ({
      workflow: name,
      file: file.path,
      steps: [...steps.values()],
    }));
  }
}
