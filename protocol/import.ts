/** What the editor asks the language server in order to import another system's files. */
import { RequestType } from "vscode-jsonrpc";
import type { ReportLine } from "../language/import/translation.ts";
import type { Report } from "../language/project/check.ts";

/** Paths are absolute, but for those of `report`, which start at `source`. */
export interface Imported {
  /** The system that the files came from. */
  format: string;
  source: string;
  written: string[];
  report: ReportLine[];
  /** The file that holds the report. */
  reportFile: string;
  /** What `check` finds in the new files. */
  problems: Report[];
}

export const importSource = new RequestType<{ source: string; out: string }, Imported, void>(
  "agentGraph/import",
);
