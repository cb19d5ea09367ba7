import { inlineModel, mayHavePrice, type ModelSpec, PROVIDERS } from "../documents/agent-model.ts";
import type { TestsSpec } from "../documents/tests.ts";
import { valueAt } from "../json.ts";
import { type Finding, isError } from "../problems.ts";
import type { Document, DocumentFile, Reference } from "../project/document.ts";
import { namedIn, type Project } from "../project/project.ts";
import { derived } from "../remembered.ts";
import { closest, didYouMean, quoteAll } from "../suggest.ts";
import { notARef, parseRef } from "../versions/reference.ts";
import { checkConnectionType } from "./connection.ts";
import { checkDeployment } from "./deployment.ts";
import { ownFindings } from "./document.ts";
import { checkVariablesSet } from "./resources.ts";
import { checkAgainstWorkflow } from "./tests.ts";
import { checkRecordSteps } from "./tables.ts";
import { checkCalls } from "./calls.ts";
import { checkCanEmbed } from "./knowledge.ts";
import { checkFiles } from "./files.ts";

type Fault = Pick<Finding, "code" | "message" | "replacement">;

const hasOwnErrors = derived(
  (document: Document) => document.yaml.problems.length > 0 || ownFindings(document).some(isError),
);

const kindlessIn = derived((file: DocumentFile) => file.documents.filter(({ kind }) => !kind));

/** A document too broken to tell its name may be the one meant, and the mock must not stand in for it. */
function brokenCandidate({ kind, name }: Reference, from: Document, project: Project): Document | undefined {
  return (
    project.find(kind, "", from.file)[0] ??
    kindlessIn(from.file).find((other) => other.name === name || (!other.isReadable && name !== "default"))
  );
}

/** The documents whose own errors keep this one from being used. */
export function brokenDependencies(document: Document, project: Project): Set<Document> {
  const named = document.references.flatMap(
    (reference) =>
      project.find(reference.kind, reference.name, document.file)[0] ??
      (reference.name.includes("/") ? undefined : brokenCandidate(reference, document, project)) ??
      [],
  );
  return new Set([...new Set(named)].filter((other) => other !== document && hasOwnErrors(other)));
}

function unknownResource(reference: Reference, from: Document, project: Project): Fault | undefined {
  const { kind, name } = reference;
  if (kind === "AgentModel" && name.includes("/")) {
    if (inlineModel(name)) return undefined;
    const [provider = ""] = name.split("/");
    const likely = closest(provider, PROVIDERS);
    const message = `Write "provider/name", with one of the providers ${quoteAll(PROVIDERS)}.`;
    return { code: "unknown-resource", message, replacement: likely && name.replace(provider, likely) };
  }
  const nameless = brokenCandidate(reference, from, project);
  if (nameless) {
    return {
      code: "unusable-resource",
      message: `No ${kind} is named "${name}", unless it is the broken one in ${project.relative(nameless.file.path)}.`,
    };
  }
  if (kind === "AgentModel" && name === "default") return undefined;
  const known = [...project.namesLike(kind, name), ...(kind === "AgentModel" ? ["default"] : [])];
  const add = `a document with "kind: ${kind}" and that name to the project.`;
  const advice =
    kind === "AgentModel" ? `Write "provider/name", such as "openai/gpt-4o", or add ${add}` : `Add ${add}`;
  return { code: "unknown-resource", ...didYouMean(`No ${kind} is named "${name}".`, name, known, advice) };
}

function checkPinned(name: string, from: Document, project: Project): Fault | undefined {
  const ref = parseRef(name);
  if (from.kind === "Tests") {
    const message = `Tests name the workflow alone. To try them on a version, run "agentgraph evaluate ${name}".`;
    return { code: "invalid-value", message, replacement: ref?.name };
  }
  return ref ? project.published?.faultOf(ref) : { code: "unknown-resource", message: notARef(name) };
}

function checkReference(reference: Reference, from: Document, project: Project): Fault | undefined {
  const { kind, name } = reference;
  if (kind === "Workflow" && name.includes("@")) return checkPinned(name, from, project);
  const found = project.find(kind, name, from.file);
  const [target, other] = found;
  if (!target) return unknownResource(reference, from, project);
  const files = found.map(({ file }) => project.relative(file.path));
  let fault: string | undefined;
  if (other) fault = `is defined more than once, in ${quoteAll(files)}. Rename or disable all but one`;
  else if (!target.enabled) fault = `has "enabled: false" in ${files[0]}`;
  // A workflow's errors are shown in the workflow; its tests are only refused when they are run.
  else if (kind !== "Workflow" && hasOwnErrors(target)) fault = `has errors in ${files[0]}`;
  return fault === undefined
    ? undefined
    : { code: "unusable-resource", message: `The ${kind} "${name}" ${fault}.` };
}

function checkPrice({ kind, name }: Reference, from: Document, project: Project): Fault | undefined {
  if (kind !== "AgentModel" || valueAt(from.value, ["spec", "limits", "max_cost"]) === undefined)
    return undefined;
  const spec =
    (project.find(kind, name, from.file)[0]?.validSpec as ModelSpec | undefined) ?? inlineModel(name);
  if (!spec || mayHavePrice(spec)) return undefined;
  return {
    code: "missing-price",
    message: `"max_cost" cannot count "${name}". Use an AgentModel that has a "price".`,
  };
}

function checkTestedWorkflow(document: Document, project: Project): Finding[] {
  const tested = document.kind === "Tests" ? project.testedBy(document) : undefined;
  if (!tested?.workflow || !tested.isReadable) return [];
  return checkAgainstWorkflow(document.validSpec as TestsSpec | undefined, document.uses, tested.workflow);
}

function checkUniqueName(document: Document): Finding[] {
  const { kind, name, file } = document;
  const first = namedIn(file, kind, name).find((other) => other.enabled);
  if (!kind || name === "" || !document.enabled || first === document) return [];
  return [
    {
      code: "duplicate-name",
      path: ["metadata", "name"],
      message: `A ${kind} above is also named "${name}".`,
    },
  ];
}

/** What depends on the other documents, or on the environment. */
export function projectFindings(document: Document, project: Project): Finding[] {
  if (!document.isReadable) return [];
  const faults = new Map<string, Fault | undefined>();
  const findings = document.references.flatMap((reference): Finding | [] => {
    const key = `${reference.kind} ${reference.name}`;
    if (!faults.has(key))
      faults.set(
        key,
        checkReference(reference, document, project) ?? checkPrice(reference, document, project),
      );
    const fault =
      faults.get(key) ??
      checkConnectionType(reference, document, project) ??
      checkCanEmbed(reference, document, project);
    return fault ? { ...fault, path: reference.path } : [];
  });
  return [
    ...findings,
    ...checkFiles(document, project),
    ...checkCalls(document, project),
    ...checkRecordSteps(document, project),
    ...checkDeployment(document, project),
    ...checkUniqueName(document),
    ...checkTestedWorkflow(document, project),
    ...checkVariablesSet(document.uses, project),
  ];
}
