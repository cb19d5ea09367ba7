import { setImmediate as yieldToRequests } from "node:timers/promises";
import type { Diagnostic } from "vscode-languageserver";
import { type Problem, severityOf } from "../language/problems.ts";
import { checkOrHint } from "../language/import/hint.ts";
import { caseFileProblems, testsWithCaseFiles } from "../language/project/check-case-files.ts";
import type { SourceFile } from "../language/project/source-file.ts";
import { filedOf } from "./features/filed-cases.ts";
import { rangeOf } from "./places.ts";
import type { Opened, Workspace } from "./workspace.ts";

const SEVERITIES = { error: 1, warning: 2, info: 3 } as const;
const UNNECESSARY = 1;
/** The files that an edit may affect are checked once the typing pauses, a few at a time. */
const PAUSE_MILLISECONDS = 100;
const SLICE_MILLISECONDS = 8;

export function diagnosticOf(file: SourceFile, problem: Problem): Diagnostic {
  const { code, message } = problem;
  const tags = code === "unreachable-step" ? { tags: [UNNECESSARY as 1] } : {};
  return {
    range: rangeOf(file, problem),
    severity: SEVERITIES[severityOf(problem)],
    code,
    source: "agentgraph",
    message,
    ...tags,
  };
}

export interface DiagnosticsListener {
  publish(path: string, diagnostics: Diagnostic[]): void;
  failed(error: Error): void;
}

/** Keeps the editor's problems up to date: an edited file's at once, and every other's in the background. */
export class Diagnostics {
  private readonly workspace: Workspace;
  private readonly listener: DiagnosticsListener;
  private readonly published = new Map<string, { file: SourceFile; text: string }>();
  private readonly edited = new Set<string>();
  private readonly stale = new Set<string>();
  /** The latest reading of each file's `cases_from`. An earlier one that ends later is not shown. */
  private readonly reading = new Map<string, unknown>();
  private timer: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, listener: DiagnosticsListener) {
    this.workspace = workspace;
    this.listener = listener;
  }

  fileChanged({ project, file }: Opened, before: SourceFile | undefined): void {
    // Keystrokes that have queued up are checked as one.
    if (this.edited.size === 0) setImmediate(() => this.checkEdited());
    this.edited.add(file.path);
    // Any document may be named by any other, but for tests.
    const kinds = [...file.mayHold, ...(before?.mayHold ?? [])];
    if (file === before || kinds.every((kind) => kind === "Tests")) return;
    for (const other of project.files.values())
      if (other !== file && other.isCandidate) this.stale.add(other.path);
    this.checkStaleSoon();
  }

  rescanned(): void {
    for (const path of this.published.keys()) this.stale.add(path);
    for (const { file } of this.workspace.files()) this.stale.add(file.path);
    this.checkStaleSoon();
  }

  private checkEdited(): void {
    const paths = [...this.edited];
    this.edited.clear();
    for (const path of paths) this.check(path, this.workspace.isHeld(path));
  }

  private checkStaleSoon(): void {
    clearTimeout(this.timer);
    const timer = setTimeout(() => void this.checkStale(timer), PAUSE_MILLISECONDS);
    this.timer = timer;
  }

  private async checkStale(timer: NodeJS.Timeout): Promise<void> {
    await this.workspace.settled();
    let sliceStart = performance.now();
    for (const path of this.stale) {
      this.check(path, false);
      if (performance.now() - sliceStart < SLICE_MILLISECONDS) continue;
      await yieldToRequests();
      await this.workspace.settled();
      if (this.timer !== timer) return;
      sliceStart = performance.now();
    }
  }

  private check(path: string, evenIfSame: boolean): void {
    this.stale.delete(path);
    const opened = this.workspace.find(path);
    this.reading.delete(path);
    if (!opened?.file.isCandidate) {
      if (this.published.delete(path) || evenIfSame) this.listener.publish(path, []);
      return;
    }
    const { file, project } = opened;
    let problems: Problem[] = [];
    try {
      problems = checkOrHint(file, project);
    } catch (error) {
      // This runs outside any request, where a fault of ours would end the server.
      this.listener.failed(error as Error);
    }
    const filed = testsWithCaseFiles(file, project, problems).map(async (tests) =>
      caseFileProblems(tests, project, (await filedOf(tests, project)).error),
    );
    if (filed.length === 0) return this.publish(file, problems, evenIfSame);
    this.reading.set(path, filed);
    Promise.all(filed)
      .then(
        (more) =>
          this.reading.get(path) === filed && this.publish(file, [...problems, ...more.flat()], evenIfSame),
      )
      .catch((error: Error) => this.listener.failed(error));
  }

  private publish(file: SourceFile, problems: Problem[], evenIfSame: boolean): void {
    const { path } = file;
    const last = this.published.get(path);
    const diagnostics = problems.map((problem) => diagnosticOf(file, problem));
    const text = JSON.stringify(diagnostics);
    this.published.set(path, { file, text });
    if (evenIfSame || last?.file !== file || last.text !== text) this.listener.publish(path, diagnostics);
  }
}
