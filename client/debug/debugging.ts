import * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { DebugAdapter, type DebugJob } from "./adapter.ts";
import { DEBUG_TYPE } from "./launches.ts";

/** Starts debug sessions, each for a job that is given as code. No `launch.json` is needed. */
export class Debugging implements vscode.Disposable {
  /** By the number that a session's configuration has as `job`. They are kept for Restart. */
  private readonly jobs: DebugJob[] = [];
  private readonly factory: vscode.Disposable;

  constructor(runner: RunnerProcess, language: LanguageService) {
    this.factory = vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: ({ configuration }) =>
        new vscode.DebugAdapterInlineImplementation(
          new DebugAdapter(runner, language, this.jobs[configuration.job as number] as DebugJob),
        ),
    });
  }

  /** Gives what the job gives, or nothing if the session ends before the job starts. */
  async launch<Result>(
    name: string,
    job: (session: string, stopped: AbortSignal) => Promise<Result>,
    testRun?: vscode.TestRun,
  ): Promise<Result | undefined> {
    let work: Promise<Result> | undefined;
    const number = this.jobs.push((session, stopped) => (work = job(session, stopped))) - 1;
    const { promise: ended, resolve: end } = Promise.withResolvers<void>();
    const watcher = vscode.debug.onDidTerminateDebugSession(
      ({ type, configuration }) => type === DEBUG_TYPE && configuration.job === number && end(),
    );
    // The trace has the panel, and unsaved text runs as it is.
    const configuration = {
      type: DEBUG_TYPE,
      request: "launch",
      name,
      job: number,
      internalConsoleOptions: "neverOpen",
    };
    try {
      if (
        await vscode.debug.startDebugging(undefined, configuration, {
          testRun,
          suppressSaveBeforeStart: true,
        })
      )
        await ended;
    } finally {
      watcher.dispose();
    }
    // The adapter has shown a failure already.
    return work?.catch(() => undefined);
  }

  dispose(): void {
    this.factory.dispose();
  }
}
