import * as vscode from "vscode";
import type { StepCoverage, WorkflowCoverage } from "../../protocol/coverage.ts";
import type { CoverageMessage, WorkflowRef } from "../../protocol/webview.ts";

const toLineEnd = ({ line, column }: { line: number; column: number }): vscode.Range =>
  new vscode.Range(line - 1, column - 1, line - 1, Number.MAX_SAFE_INTEGER);

/** Tests in several files may cover one workflow. */
function merged(reports: WorkflowCoverage[]): WorkflowCoverage[] {
  const groups = Map.groupBy(reports, ({ file, workflow }) => `${file}\n${workflow}`);
  return Array.from(groups.values(), (group) => {
    const byId = Map.groupBy(
      group.flatMap(({ steps }) => steps),
      ({ id }) => id,
    );
    const steps = Array.from(byId.values(), (same) =>
      same.reduce((sum, step) => ({
        ...sum,
        count: sum.count + step.count,
        routes: sum.routes.map((route) => ({
          ...route,
          count: route.count + (step.routes.find(({ signal }) => signal === route.signal)?.count ?? 0),
        })),
      })),
    );
    return { ...(group[0] as WorkflowCoverage), steps };
  });
}

function statementOf(step: StepCoverage): vscode.StatementCoverage {
  const branches = step.routes.map(
    (route) =>
      new vscode.BranchCoverage(route.count, toLineEnd(route), `${route.signal} → ${route.to.join(", ")}`),
  );
  return new vscode.StatementCoverage(step.count, toLineEnd(step), branches);
}

/** The latest coverage, for the editor's own view and for the graph. Statements are steps, and branches are routes. */
export class TestCoverage implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly details = new WeakMap<vscode.FileCoverage, vscode.StatementCoverage[]>();
  private latest = { workflows: [] as WorkflowCoverage[], at: 0 };
  readonly onDidChange = this.changed.event;

  report(run: vscode.TestRun, reports: WorkflowCoverage[]): void {
    const workflows = merged(reports);
    for (const [file, inFile] of Map.groupBy(workflows, (workflow) => workflow.file)) {
      const statements = inFile.flatMap(({ steps }) => steps.map(statementOf));
      const coverage = vscode.FileCoverage.fromDetails(vscode.Uri.file(file), statements);
      this.details.set(coverage, statements);
      run.addCoverage(coverage);
    }
    this.latest = { workflows, at: Date.now() };
    this.changed.fire();
  }

  detailsOf(file: vscode.FileCoverage): vscode.StatementCoverage[] {
    return this.details.get(file) ?? [];
  }

  messageFor({ uri, name }: WorkflowRef): CoverageMessage {
    const path = vscode.Uri.parse(uri).fsPath;
    const { workflows, at } = this.latest;
    const coverage = workflows.find(({ file, workflow }) => file === path && workflow === name);
    return { type: "coverage", coverage, at };
  }

  dispose(): void {
    this.changed.dispose();
  }
}
