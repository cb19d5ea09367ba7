import type { GraphPicture } from "../../protocol/outline.ts";
import type { WorkflowRef } from "../../protocol/webview.ts";
import { toLocation } from "../editor/ranges.ts";
import { reveal } from "../editor/reveal.ts";
import type { LanguageService } from "../language-service.ts";

export function calleeIn(picture: GraphPicture | undefined, name: string): WorkflowRef {
  const callee = picture?.callees.find((candidate) => candidate.name === name);
  if (!callee) throw new Error(`No one workflow is named "${name}", or its file has a YAML error.`);
  return callee;
}

/** `step` is as a run names it: a step of a called workflow is `workflow/id`. */
export async function revealStep(
  language: LanguageService,
  workflow: WorkflowRef,
  step: string,
): Promise<void> {
  const { picture } = await language.graph(workflow);
  const slash = step.lastIndexOf("/");
  if (slash >= 0) return revealStep(language, calleeIn(picture, step.slice(0, slash)), step.slice(slash + 1));
  const node = picture?.nodes.find(({ id }) => id === step);
  if (!node)
    throw new Error(`The step "${step}" is no longer in ${workflow.name}, or the file has a YAML error.`);
  await reveal(toLocation(workflow.uri, node.range), { focus: true });
}
