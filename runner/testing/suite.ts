import * as fs from "node:fs/promises";
import type { TestCase, TestsSpec } from "../../language/documents/tests.ts";
import { asList, type Json, own } from "../../language/json.ts";
import type { FiledCase } from "../../language/project/case-file.ts";
import { refuseErrorsIn } from "../../language/project/check.ts";
import type { Document } from "../../language/project/document.ts";
import type { Project } from "../../language/project/project.ts";
import { modelsNamed } from "../../language/project/resources.ts";
import type { Snapshot } from "../../language/project/snapshot.ts";
import { locate, type Path } from "../../language/yaml/tree.ts";
import type { RunEvent } from "../../protocol/events.ts";
import type { AssertionFailure, CaseResult } from "../../protocol/results.ts";
import { addUsage, noUsage, type RunState } from "../../protocol/run-state.ts";
import { readAttachments } from "../attachments/attachment.ts";
import type { Debugger } from "../engine/run.ts";
import { type Host, snapshotOf } from "../host.ts";
import type { Recording } from "../recording/recording.ts";
import { Resources } from "../secrets/resources.ts";
import { projectPath } from "../storage/project-path.ts";
import { CALL_ASSERTIONS, type Unmet, unmetExpectations } from "./assertions.ts";
import { judged, judgeWorkflow } from "./judging.ts";
import { runTurns, type Subject } from "./turns.ts";

export interface CaseOptions {
  allowSideEffects?: boolean;
  signal?: AbortSignal;
  debug?: Debugger;
  /** Is given the run's masked events. */
  listener?: (event: RunEvent) => void;
  recording?: Recording;
  /** Is given each of the case's runs when it has stopped. */
  onRun?: (state: RunState) => void;
}

/** A `Tests` document that has no errors, with a snapshot of its workflow. */
export class Suite {
  readonly document: Document;
  readonly spec: TestsSpec;
  /** Those that the document lists, then those of its file. */
  readonly cases: TestCase[];
  readonly snapshot: Snapshot;
  readonly resources: Resources;
  private readonly filed: FiledCase[];
  /** By the name of their model. */
  private readonly judges = new Map<string, Subject>();

  private constructor(document: Document, filed: FiledCase[], { snapshot, resources }: Subject) {
    this.document = document;
    this.spec = document.validSpec as TestsSpec;
    this.cases = [...(this.spec.cases ?? []), ...filed.map(({ testCase }) => testCase)];
    this.filed = filed;
    this.snapshot = snapshot;
    this.resources = resources;
  }

  /** `vary` changes the workflow under test, and leaves the judges alone. */
  static async of(
    document: Document,
    project: Project,
    host: Host,
    vary = (snapshot: Snapshot): Snapshot => snapshot,
  ): Promise<Suite> {
    refuseErrorsIn(document, project);
    const subject = async (snapshot: Snapshot): Promise<Subject> => ({
      snapshot,
      resources: await Resources.of(snapshot, project, host),
    });
    const tested = await subject(
      vary(
        project.underTest?.snapshot ?? (await snapshotOf(project.testedBy(document) as Document, project)),
      ),
    );
    const filed = document.spec?.cases_from
      ? await (await import("../../language/project/case-file.ts")).readCaseFile(document, project, fs)
      : [];
    const suite = new Suite(document, filed, tested);
    const models = suite.cases.flatMap(({ expected }) =>
      expected?.judge ? (expected.judge.model ?? "default") : [],
    );
    for (const model of new Set(models))
      suite.judges.set(
        model,
        await subject(judgeWorkflow(model, modelsNamed([model], document, project), tested.snapshot)),
      );
    return suite;
  }

  /** The run is not stored, so each case starts fresh. Gives nothing if it is cancelled. */
  async runCase(index: number, options: CaseOptions): Promise<CaseResult | undefined> {
    const {
      id,
      input,
      inputs = [input],
      attachments: paths,
      mocks,
      expected = {},
    } = this.cases[index] as TestCase;
    const { resources } = this;
    const { signal, listener } = options;
    const attachments = await readAttachments(paths, (path) => projectPath(resources.projectRoot, "", path));
    const began = performance.now();
    const turns = await runTurns(
      this,
      { inputs, attachments, mocks: (step) => asList(own(mocks, step)) },
      options,
    );
    if (signal?.aborted) return undefined;

    const milliseconds = turns.reduce((rest, { heldMs }) => rest - heldMs, performance.now() - began);
    const state = turns.at(-1) as RunState;
    const visits = turns.flatMap((turn) => [...turn.visits.values()]);
    // Only the last turn may end in another way than completing.
    const unmet =
      turns.length < inputs.length
        ? unmetExpectations({}, { state, visits, milliseconds }).map((one) => ({
            ...one,
            message: `Turn ${turns.length} of ${inputs.length}: ${one.message}`,
          }))
        : unmetExpectations(expected, { state, visits, milliseconds });
    const failedOn = (keys: readonly string[]): boolean =>
      unmet.some(({ path }) => keys.includes(String(path[0])));
    const verdict =
      expected.judge && !failedOn(["status"]) ? await this.judge(index, turns, options) : undefined;
    if (signal?.aborted) return undefined;

    const failures = [...unmet, ...(verdict?.unmet ?? [])].map((one) => this.failureOf(one, index));
    const usage = noUsage();
    for (const turn of turns) addUsage(usage, turn.usage);
    const { name: suite, file } = this.document;
    return {
      id,
      suite,
      file: file.path,
      status: failures.length === 0 ? "passed" : "failed",
      failures,
      duration_ms: Math.round(milliseconds),
      mock: turns.some(({ mockModel }) => mockModel),
      usage,
      scores: verdict?.scores,
      calls_right: CALL_ASSERTIONS.some((key) => key in expected)
        ? !failedOn(["status", ...CALL_ASSERTIONS])
        : undefined,
      output: listener && this.shown(state.output),
    };
  }

  private judge(
    index: number,
    turns: RunState[],
    { signal, recording }: CaseOptions,
  ): ReturnType<typeof judged> | undefined {
    const spec = this.cases[index]?.expected?.judge;
    const subject = this.judges.get(spec?.model ?? "default");
    const earlier = turns.map(({ started, output }) => ({ input: started?.input ?? null, output }));
    const last = earlier.pop();
    if (!spec || !subject || !last) return undefined;
    const visits = turns.flatMap((turn) => [...turn.visits.values()]);
    const run = async (input: Json): Promise<RunState> =>
      (await runTurns(subject, { inputs: [input] }, { signal, recording }))[0] as RunState;
    const exchange = { earlier, request: last.input, reply: last.output, visits };
    return judged(spec, exchange, { ...subject, run }, this.resources.masker);
  }

  private shown(value: Json): string {
    const { masker } = this.resources;
    return typeof value === "string" ? masker.text(value) : JSON.stringify(masker.value(value), null, 2);
  }

  placeOf(path: Path, index: number): Pick<AssertionFailure, "file" | "line" | "column"> {
    const row = this.filed[index - (this.spec.cases?.length ?? 0)];
    if (row) return { file: row.file, line: row.line, column: 1 };
    const { document } = this;
    const full = ["spec", "cases", index, "expected", ...path];
    const isWritten = locate(document.yaml.root, full).path.length === full.length;
    const { line, character } = document.positionOf(isWritten ? full : ["spec", "cases", index]);
    return { file: document.file.path, line: line + 1, column: character + 1 };
  }

  private failureOf({ path, code, message, expected, actual }: Unmet, index: number): AssertionFailure {
    return {
      assertion: String(path[0]),
      code,
      message: this.resources.masker.text(message),
      expected: this.shown(expected),
      actual: this.shown(actual),
      ...this.placeOf(path, index),
    };
  }
}
