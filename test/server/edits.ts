import type { Range, TextEdit } from "vscode-languageserver";
import type { SourceFile } from "../../language/project/source-file.ts";
import { applyEdits } from "../../language/yaml/edits.ts";

export function spanIn({ lines }: SourceFile, { start, end }: Range) {
  return { start: lines.offsetAt(start), end: lines.offsetAt(end) };
}

export function textAfter(file: SourceFile, edits: TextEdit[]): string {
  return applyEdits(
    file.text,
    edits.map(({ range, newText }) => ({ ...spanIn(file, range), text: newText })),
  );
}
