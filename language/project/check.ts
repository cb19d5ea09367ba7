import { ownFindings } from "../checks/document.ts";
import { brokenDependencies, projectFindings } from "../checks/references.ts";
import {
  isError,
  type Problem,
  type ProblemCode,
  type Severity,
  severityOf,
  UserError,
} from "../problems.ts";
import type { Document, DocumentFile } from "./document.ts";
import { Placer } from "./place.ts";
import type { Project } from "./project.ts";
import type { SourceFile } from "./source-file.ts";

/** A problem as `agentgraph check --json` prints it. Lines and columns count from 1. */
export interface Report {
  file: string;
  line: number;
  column: number;
  severity: Severity;
  code: ProblemCode;
  message: string;
}

/** Work was refused because of these errors. Their files are absolute. */
class BrokenFiles extends UserError {
  readonly reports: Report[];

  constructor(reports: Report[]) {
    super(reports.map(formatReport).join("\n"));
    this.reports = reports;
  }
}

export function formatReport({ file, line, column, severity, code, message }: Report): string {
  return `${file}:${line}:${column}: ${severity}: ${message} (${code})`;
}

export function reportOf(file: DocumentFile, problem: Problem): Report {
  const { line, character } = file.positionAt(problem.start);
  const { code, message } = problem;
  return {
    file: file.path,
    line: line + 1,
    column: character + 1,
    severity: severityOf(problem),
    code,
    message,
  };
}

export function checkDocument(document: Document, project: Project): Problem[] {
  const placer = new Placer(document);
  // The fix that quotes a template also mends its braces.
  const lacksQuotes = document.yaml.problems.some(({ code }) => code === "unquoted-template");
  const findings = [...ownFindings(document), ...projectFindings(document, project)].filter(
    ({ code }) => !lacksQuotes || code !== "spread-braces",
  );
  const problems = [...document.yaml.problems, ...findings.map((finding) => placer.problemOf(finding))];
  // An alias repeats its anchor's problems, at the anchor.
  const distinct = new Map(problems.map((problem) => [`${problem.start} ${problem.message}`, problem]));
  return [...distinct.values()].sort((one, other) => one.start - other.start);
}

/** The one source of findings, for the editor and the command line alike. */
export function checkFile(file: SourceFile, project: Project): Problem[] {
  if (file.fault) return file.isCandidate ? [{ ...file.fault, start: 0, end: 0 }] : [];
  return file.documents.flatMap((document) => checkDocument(document, project));
}

export function refuseErrors(file: DocumentFile, problems: Problem[]): void {
  const errors = problems.filter(isError);
  if (errors.length > 0) throw new BrokenFiles(errors.map((problem) => reportOf(file, problem)));
}

/** Where the cause lies in a document that this one names, that one's errors come first. */
export function refuseErrorsIn(document: Document | undefined, project: Project): void {
  if (!document || !checkDocument(document, project).some(isError)) return;
  throw new BrokenFiles(
    [...brokenDependencies(document, project), document].flatMap((broken) =>
      checkDocument(broken, project)
        .filter(isError)
        .map((problem) => reportOf(broken.file, problem)),
    ),
  );
}
