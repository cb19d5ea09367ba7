import * as vscode from "vscode";
import type { StepBreakpoint } from "../../protocol/debug.ts";
import type { Range } from "../../protocol/outline.ts";
import { itemAt } from "../editor/ranges.ts";
import type { LanguageService } from "../language-service.ts";
import { workflowsOf } from "../workflows/choose-workflow.ts";

export type StopPlace = Pick<StepBreakpoint, "workflow" | "step" | "tool"> & { range: Range };

/** A file's steps, and the entries of its agents' tools. */
export async function stopPlaces(language: LanguageService, file: string): Promise<StopPlace[]> {
  const workflows = workflowsOf(await language.outline(vscode.Uri.file(file)));
  const places = workflows.map(async ({ ref, name: workflow }) =>
    ((await language.graph(ref)).picture?.nodes ?? []).flatMap(({ id, role, tool, range }): StopPlace[] => {
      if (role === undefined) return [{ workflow, step: id, range }];
      return role === "entry" && tool ? [{ workflow, step: tool.agent, tool: tool.name, range }] : [];
    }),
  );
  return (await Promise.all(places)).flat();
}

/** The innermost that holds a line, which counts from 1. Of several that start on it, the outermost. */
export function placeAt(places: StopPlace[], line: number): StopPlace | undefined {
  return itemAt(places, new vscode.Position(line - 1, 0));
}
