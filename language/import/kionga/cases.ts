/** Kionga's evaluation sets for its templates: JSON Lines, with a case in each line. */
import { agentFile } from "../../starter/agent-name.ts";
import { Field } from "../field.ts";
import { liquidString } from "../liquid.ts";
import { holdsDocument } from "../marks.ts";
import { fieldsIn, type Source } from "../source.ts";
import type { Translation } from "../translation.ts";
import type { Node } from "./graph.ts";

export interface Tested {
  name: string;
  nodes: Node[];
}

function isCase(row: Field): boolean {
  return row.at("template").exists && row.at("input").exists;
}

function caseOf(row: Field, { nodes }: Tested): object | undefined {
  const [fork, other] = nodes.filter(({ kind }) => kind === "condition" || kind === "router");
  const route = fork && !other ? row.at("expected_route").text() : undefined;
  const contains = row.at("expected_keywords").texts();
  if (route === undefined && contains.length === 0) return undefined;
  const expected = {
    contains: contains.length > 0 ? contains : undefined,
    when: route && `(steps.${fork?.id} | append: "") == ${liquidString(route)}`,
  };
  return { id: row.at("id").text() ?? `line-${row.line}`, input: row.at("input").text(), expected };
}

/** `templates` are the imported graphs, by the id of their template. */
export async function importCases(
  source: Source,
  templates: Map<string, Tested>,
  translation: Translation,
): Promise<void> {
  const suites = new Map<string, object[]>();
  for (const file of source.files.filter((path) => /\.jsonl$/i.test(path))) {
    const lines = (await source.text(file)).split("\n");
    if (!lines.some((line) => holdsDocument(line, isCase, false))) {
      translation.note("dropped", { file }, "It holds no cases for a template.");
      continue;
    }
    for (const [index, text] of lines.entries()) {
      if (text.trim() === "") continue;
      const value = holdsDocument(text, isCase, false) ? fieldsIn(file, text)[0]?.peek : undefined;
      const row = new Field(value, [], { file, lineOf: () => index + 1 });
      const tested = templates.get(row.at("template").text() ?? "");
      const made = tested && caseOf(row, tested);
      if (tested && made) {
        suites
          .set(tested.name, suites.get(tested.name) ?? [])
          .get(tested.name)
          ?.push(made);
        translation.dropUnread(row);
      } else {
        const cause = tested
          ? "expects neither a route nor keywords"
          : "is no case for a template in the source";
        translation.note("dropped", row, `This line ${cause}.`);
      }
    }
  }
  for (const [name, cases] of suites)
    translation.add(agentFile(`${name}.tests`), {
      kind: "Tests",
      metadata: { name },
      spec: { workflow: name, gate: 0.8, cases },
    });
}
