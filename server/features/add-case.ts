import type { TestCase } from "../../language/documents/tests.ts";
import { addCaseTo } from "../../language/project/add-case.ts";
import type { CaseInsertion } from "../../protocol/language-server.ts";
import { rangeOf, uriOf } from "../places.ts";
import type { Opened } from "../workspace.ts";
import { contentRange } from "./outline.ts";

export function caseInsertion(
  { file, project }: Opened,
  name: string,
  testCase: TestCase,
): CaseInsertion | null {
  const workflow = file.documents.find((one) => one.kind === "Workflow" && one.enabled && one.name === name);
  if (!workflow) return null;
  const { file: target, edits, place } = addCaseTo(workflow, testCase, project);
  return {
    uri: uriOf(target.path),
    edits: edits.map((edit) => ({ range: rangeOf(target, edit), text: edit.text })),
    range: contentRange(place.file, place.located),
  };
}
