import * as vscode from "vscode";
import type { LanguageService } from "../language-service.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { DebugAdapter, type DebugJob } from "./adapter.ts";

const DEBUG_TYPE = "agentGraph";

/** Starts debug sessions, each for a job that is given as code. No `launch.json` is needed. */
export class Debugging implements vscode.Disposable {
  /** By the number that a session's configuration has as `job`. They are kept for Restart. */
  private readonly jobs: DebugJob[] = [];
  private readonly subscriptions: vscode.Disposable;

  constructor(runner: RunnerProcess, language: LanguageService) {
    this.subscriptions = vscode.Disposable.from(
      vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
        // F5 and an entry of `launch.json` have no job. They do what the Debug lens does.
        resolveDebugConfiguration: (_folder, configuration) => {
          if (configuration.job !== undefined) return configuration;
          const { workflow: name, input }: Record<string, unknown> = configuration;
          void vscode.commands.executeCommand("agentGraph.debug", { name, input });
          return undefined;
        },
      }),
      vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
        createDebugAdapterDescriptor: ({ configuration }) =>
          new vscode.DebugAdapterInlineImplementation(
            new DebugAdapter(runner, language, this.jobs[configuration.job as number] as DebugJob),
          ),
      }),
    );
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
    this.subscriptions.dispose();
  }
}
