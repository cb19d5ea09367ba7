import type { TestCase, TestsSpec } from "../../language/documents/tests.ts";
import { asList, type Json, own } from "../../language/json.ts";
import { checkDocument, refuseErrors } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { locate } from "../../language/yaml/tree.ts";
import type { RunEvent } from "../../protocol/events.ts";
import type { AssertionFailure, CaseResult } from "../../protocol/results.ts";
import { readAttachments } from "../attachments/attachment.ts";
import { projectPath } from "../storage/project-path.ts";
import { recordStart } from "../engine/begin.ts";
import { Execution } from "../engine/execution.ts";
import { Journal } from "../engine/journal.ts";
import { type Host, snapshotOf } from "../host.ts";
import { Resources } from "../secrets/resources.ts";
import { type Unmet, unmetExpectations } from "./assertions.ts";

export interface CaseOptions {
  allowSideEffects?: boolean;
  signal?: AbortSignal;
  /** Is given the run's masked events. */
  listener?: (event: RunEvent) => void;
}

/** A `Tests` document that has no errors, with a snapshot of its workflow. */
export class Suite {
  readonly document: Document;
  readonly spec: TestsSpec;
  private readonly snapshot: Snapshot;
  private readonly resources: Resources;

  private constructor(document: Document, snapshot: Snapshot, resources: Resources) {
    this.document = document;
    this.spec = document.validSpec as TestsSpec;
    this.snapshot = snapshot;
    this.resources = resources;
  }

  static async of(document: Document, project: Project, host: Host): Promise<Suite> {
    refuseErrors(document.file, checkDocument(document, project));
    const snapshot = await snapshotOf(project.testedBy(document) as Document, project);
    return new Suite(document, snapshot, await Resources.of(snapshot, project, host));
  }

  /** The run is not stored, so each case starts fresh. Gives nothing if it is cancelled. */
  async runCase(
    index: number,
    { allowSideEffects, signal, listener }: CaseOptions,
  ): Promise<CaseResult | undefined> {
    const { id, input, attachments: paths, mocks, expected = {} } = this.spec.cases[index] as TestCase;
    const { snapshot, resources } = this;
    const attachments = await readAttachments(paths, (path) => projectPath(resources.projectRoot, "", path));
    const runId = crypto.randomUUID().slice(-12);
    const journal = new Journal({ past: [], masker: resources.masker, listener });
    const began = performance.now();
    recordStart(journal, snapshot, {
      input,
      attachments,
      allowSideEffects,
      session: runId,
      user: "test",
      memory: {},
    });
    const execution = new Execution({
      runId,
      attachments,
      snapshot,
      resources,
      journal,
      mockFor(step, visit) {
        const turns = asList(own(mocks, step));
        return turns[visit - 1] ?? turns.at(-1);
      },
    });
    const cancel = (): void => execution.cancel();
    signal?.addEventListener("abort", cancel);
    await execution.run().finally(() => signal?.removeEventListener("abort", cancel));
    if (signal?.aborted) return undefined;

    const { state } = journal;
    const milliseconds = performance.now() - began;
    const failures = unmetExpectations(expected, { state, milliseconds }).map((unmet) =>
      this.failureOf(unmet, index),
    );
    const { name: suite, file } = this.document;
    const status = failures.length === 0 ? "passed" : "failed";
    return {
      id,
      suite,
      file: file.path,
      status,
      failures,
      duration_ms: Math.round(milliseconds),
      mock: state.mockModel,
    };
  }

  private failureOf({ path, message, expected, actual }: Unmet, index: number): AssertionFailure {
    const { document } = this;
    const { masker } = this.resources;
    const full = ["spec", "cases", index, "expected", ...path];
    const isWritten = locate(document.yaml.root, full).path.length === full.length;
    const { line, character } = document.positionOf(isWritten ? full : ["spec", "cases", index]);
    const show = (value: Json): string =>
      typeof value === "string" ? masker.text(value) : JSON.stringify(masker.value(value), null, 2);
    return {
      assertion: String(path[0]),
      message: masker.text(message),
      expected: show(expected),
      actual: show(actual),
      file: document.file.path,
      line: line + 1,
      column: character + 1,
    };
  }
}
