/** What a script reads, as far as its text shows. No parser is loaded for it, so it costs an edit nothing. */
import { resultName } from "../names.ts";
import type { PlacedRead } from "../schema/check-uses.ts";
import type { Segment } from "../templates/reads.ts";
import type { Path } from "../yaml/tree.ts";
import type { Script } from "./script.ts";

const WORD = String.raw`[\p{L}_$][\p{L}\p{N}_$]*`;
/** Not a field of something else, though it may be spread. */
const STANDS_ALONE = String.raw`(?<![\p{L}\p{N}_$]|(?<!\.\.)\.)`;
/** `["key"]`, `.get("key"` or `.key`, where that is no method's call. */
const FIELD = new RegExp(
  String.raw`(?:(?:\?\.)?\[|\.get\()(["'])([^"'\\\n]+)\1(?=\s*[\]),])|\??\.(${WORD})(?![\p{L}\p{N}_$(])`,
  "duy",
);
const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const PROSE = {
  python: new RegExp(String.raw`#[^\n]*|(?:\b(?:r?f|fr))?(?:""".*?"""|'''.*?'''|${QUOTED})`, "gis"),
  javascript: new RegExp(String.raw`//[^\n]*|/\*.*?\*/|${QUOTED}|\x60(?:\\.|[^\x60\\])*\x60`, "gs"),
};

/** One use of a name, with the field after it if that is written out. */
export interface Mention {
  name: Segment;
  field?: Segment;
}

/** The code with its comments and texts blanked, but for the values that a text inserts. */
function withoutProse({ language, code = "" }: Script): string {
  return code.replaceAll(PROSE[language === "python" ? "python" : "javascript"], (prose) => {
    if (!/^[`rf]/i.test(prose)) return " ".repeat(prose.length);
    const parts = prose.startsWith("`") ? /(?<=\$)(\{[^}]*)|./gs : /(\{[^}]*)|./gs;
    return prose.replaceAll(parts, (_part, inserted?: string) => inserted ?? " ");
  });
}

/** Each word that could be a name. `searched` is the code, or a copy of it with parts blanked. */
export function mentionsIn(code: string, searched = code): Mention[] {
  return Array.from(searched.matchAll(new RegExp(STANDS_ALONE + WORD, "gu")), ({ 0: key, index: start }) => {
    const name = { key, start, end: start + key.length };
    FIELD.lastIndex = name.end;
    const { indices } = FIELD.exec(code) ?? {};
    const span = indices?.[2] ?? indices?.[3];
    return { name, field: span && { key: code.slice(...span), start: span[0], end: span[1] } };
  });
}

function mentionsOf(name: string, script: Script): Mention[] {
  return mentionsIn(script.code ?? "", withoutProse(script)).filter((mention) => mention.name.key === name);
}

/** Where a script may read a name: alone, or as a field of the input. */
export function readsOfName(name: string, script: Script): Segment[] {
  const code = withoutProse(script);
  const declaration =
    script.language === "python"
      ? String.raw`^[ \t]*${name} *=(?!=)(?!.*\b${name}\b)|\bfor ${name} in\b`
      : String.raw`\b(?:const|let|var) +${name}(?![\p{L}\p{N}_$])`;
  const isOwn = new RegExp(declaration, "mu").test(code);
  const isKey = ({ start, end }: Segment): boolean =>
    script.language !== "python" &&
    code[end] === ":" &&
    /[{,]\s*$/.test(code.slice(Math.max(0, start - 80), start));
  return mentionsIn(script.code ?? "", code).flatMap(({ name: word, field }) => {
    if (word.key === name) return isOwn || isKey(word) ? [] : word;
    return word.key === "input" && field?.key === name ? field : [];
  });
}

/** Where a script may read a step's result. Where it takes `steps` as a whole, any word may be an id. */
export function readsOfStep(id: string, script: Script): Segment[] {
  const mentions = mentionsIn(script.code ?? "", withoutProse(script));
  const takesAll = mentions.some(({ name, field }) => name.key === "steps" && !field);
  return mentions.flatMap(({ name, field }) => {
    if (field?.key === id && (takesAll || name.key === "steps")) return field;
    return takesAll && name.key === id ? name : [];
  });
}

export function callsSignal(script: Script): boolean {
  return new RegExp(String.raw`${STANDS_ALONE}signal\s*\(`, "u").test(withoutProse(script));
}

/** Undefined for a file, whose text the checker does not read. */
export function argumentsRead(script: Script): string[] | undefined {
  if (script.code === undefined) return undefined;
  const unpacked = Array.from(withoutProse(script).matchAll(/\{([^{}]*)\}\s*=\s*args\b(?![.[?])/g)).flatMap(
    ([, list = ""]) => list.match(new RegExp(String.raw`(?<=(?:^|,)\s*)${WORD}`, "gu")) ?? [],
  );
  return [
    ...mentionsOf("args", script).flatMap(({ field }) => (field ? String(field.key) : [])),
    ...unpacked,
  ];
}

/** The results that `code` reads, for the checker and for renaming. A script has its own ways to guard them. */
export function resultsRead(script: Script | undefined, path: Path): PlacedRead[] {
  const mentions = script ? mentionsOf("steps", script) : [];
  const reads = mentions.flatMap(({ name, field }): PlacedRead | [] =>
    field
      ? {
          segments: [name, field],
          guarded: true,
          path: [...path, "code"],
          text: script?.code ?? "",
          name: resultName(String(field.key)),
        }
      : [],
  );
  // Where `steps` also stands alone, it may be a variable of the script's own.
  return reads.length === mentions.length ? reads : [];
}
