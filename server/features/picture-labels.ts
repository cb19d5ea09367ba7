/** What is written on the picture's nodes. */
import { asList, type Json, toText, valueAt } from "../../language/json.ts";
import { definitionOf } from "../../language/steps/registry.ts";
import type { Step } from "../../language/steps/step.ts";
import type { offerOf } from "../../language/steps/tools.ts";
import type { GraphNode } from "../../protocol/outline.ts";

export type Label = Pick<
  GraphNode,
  "role" | "kind" | "icon" | "title" | "description" | "summary" | "callee"
>;
type Offer = NonNullable<ReturnType<typeof offerOf>>;

const SUMMARY_LENGTH = 120;
const NOTE_LENGTH = 600;

const OFFERS: Record<Offer["type"], Pick<Label, "kind" | "icon">> = {
  mcp: { kind: "MCP", icon: "plug" },
  a2a: { kind: "A2A", icon: "remote" },
  workflow: { kind: "Workflow", icon: "type-hierarchy-sub" },
  knowledge: { kind: "Knowledge", icon: "book" },
  builtin: { kind: "Built-in", icon: "tools" },
};

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function isNote({ kind }: Step): boolean {
  return kind !== undefined && definitionOf(kind).isRemark === true;
}

export function stepLabel(step: Step): Label {
  const { kind, typed, value, uses } = step;
  return {
    role: isNote(step) ? "note" : undefined,
    kind: kind ?? "",
    icon: kind ? definitionOf(kind).icon : "question",
    title: textOf(value.title),
    description: textOf(value.description),
    summary: (typed?.definition.summary(typed.data) ?? "")
      .slice(0, isNote(step) ? NOTE_LENGTH : SUMMARY_LENGTH)
      .toWellFormed()
      .replaceAll(/\s+/g, " ")
      .trim(),
    // An agent's workflows are on its tools.
    callee: uses.find(({ role, path }) => role === "Workflow" && path[1] !== "tools")?.text,
  };
}

export function offerLabel({ type, name }: Offer, entry: Json): Label {
  return {
    ...OFFERS[type],
    role: "entry",
    title: name,
    description: textOf(valueAt(entry, ["description"])),
    summary: asList(valueAt(entry, ["allow"]) ?? valueAt(entry, ["workflows"]))
      .map(toText)
      .join(", "),
    callee: type === "workflow" ? name : undefined,
  };
}

export function supervisorLabel(supervisor: Json): Label {
  const rules = asList(valueAt(supervisor, ["rules"])).length;
  const judge = textOf(valueAt(supervisor, ["model"]));
  return {
    role: "supervisor",
    kind: "",
    icon: "eye",
    title: "Supervisor",
    description: "Watches each AutonomousAgent between its turns.",
    summary: [rules > 0 && `${rules} ${rules === 1 ? "rule" : "rules"}`, judge && `judge ${judge}`]
      .filter(Boolean)
      .join(" · "),
  };
}
