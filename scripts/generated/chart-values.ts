import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isMap, parseDocument, type Scalar, stringify, type YAMLMap } from "yaml";
import { repository } from "../support/folders.ts";
import { NOTICE, table } from "./reference.ts";

/** A value's meaning is the comment above it. */
function rowsOf(values: YAMLMap, prefix = ""): string[][] {
  return values.items.flatMap(({ key, value }, index) => {
    const { source, commentBefore } = key as Scalar;
    if (isMap(value) && !value.flow) return rowsOf(value, `${prefix}${source}.`);
    // The parser gives the comment above a mapping's first key to the mapping.
    const meaning = commentBefore ?? (index === 0 ? values.commentBefore : undefined);
    if (!meaning) throw new Error(`The chart's value ${prefix}${source} has no comment.`);
    const shown = stringify(JSON.parse(JSON.stringify(value)), { collectionStyle: "flow", lineWidth: 0 });
    return [[`\`${prefix}${source}\``, `\`${shown.trim()}\``, meaning.trim()]];
  });
}

export function chartValuesPage(): string {
  const { contents } = parseDocument(readFileSync(join(repository, "deploy/chart/values.yaml"), "utf8"));
  const parts = [
    "# Chart values",
    NOTICE,
    "The settings of the Helm chart in `deploy/chart`. [Deploying](deploying.md) shows how to install it.",
    table(["Value", "Default", "Meaning"], rowsOf(contents as YAMLMap)),
  ];
  return `${parts.join("\n\n")}\n`;
}
