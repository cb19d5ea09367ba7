import { Composer, type CST, type Document, isSeq, Lexer, Parser } from "yaml";
import { LIMITS } from "../limits.ts";
import type { Problem, Span } from "../problems.ts";
import { partitionPoint } from "../search.ts";
import {
  type Anchors,
  type Conversion,
  convert,
  countValues,
  noAnchors,
  Refusal,
  FileRefusal,
  tooManyValues,
  tooDeep,
} from "./convert.ts";
import { applyEdits } from "./edits.ts";
import { lineEnd, Lines, lineStart } from "./lines.ts";
import { type SplitList, splitLists } from "./split.ts";
import { syntaxProblem } from "./syntax-problems.ts";
import type { YamlNode } from "./tree.ts";

export interface YamlDocument extends Span {
  /** As much as could be read. */
  root: YamlNode;
  problems: Problem[];
}

/** One list item, with offsets into its own text. */
interface Item {
  nodes: YamlNode[];
  problems: Problem[];
  size: number;
  values: number;
}

/** The items of the last parse, by their text. */
export type ItemCache = Map<string, Item>;

/** `spec.steps` and `spec.cases` are this deep. */
const LIST_DEPTH = 2;

/** Only reads the signs, since building that many values takes seconds and can run out of memory. */
function refuseTooManyValues(text: string): void {
  const signs = /[,:-]/g;
  // Few texts have this many even in their prose, and so few are read twice.
  for (let count = 0; count <= LIMITS.values; count++) if (!signs.test(text)) return;
  let [led, separated] = [0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    // A colon or a dash leads a value of its own. One that follows a comma may have either too.
    if (lexeme === ":" || lexeme === "-") led++;
    else if (lexeme === ",") separated++;
    if (Math.max(led, separated) > LIMITS.values) throw tooManyValues();
  }
}

/** Stops at deep nesting as it reads: the library would first build all of it, and can run out of memory. */
function* tokensOf(text: string, place: Conversion["place"]): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.nesting * 2) {
      const start = place(parser.offset - 1);
      throw tooDeep({ start, end: start + 1 });
    }
  }
  yield* parser.end();
}

function compose(text: string, place: Conversion["place"]): Document.Parsed[] {
  const composer = new Composer({ schema: "core", uniqueKeys: false, merge: false, resolveKnownTags: false });
  const documents: Document.Parsed[] = [];
  for (const document of composer.compose(tokensOf(text, place), true, text.length)) {
    if (documents.push(document) > LIMITS.documents) throw new FileRefusal(LIMITS.documents, "documents");
  }
  return documents;
}

function moved(problem: Problem, place: (offset: number) => number): Problem {
  const move = <T extends Span>(span: T): T => ({ ...span, start: place(span.start), end: place(span.end) });
  return { ...move(problem), fix: problem.fix && { ...problem.fix, edits: problem.fix.edits.map(move) } };
}

/** Only the first syntax error is kept: the rest are usually its echoes. */
function addSyntaxError(document: Document.Parsed, parsedText: string, context: Conversion): void {
  // An unknown tag is only a warning to the parser, but it swallows the first word of `!urgent reply`.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (!error) return;
  const found = syntaxProblem(parsedText, document, error);
  const line = { start: lineStart(parsedText, found.start), end: lineEnd(parsedText, found.start) };
  const [start, end] = [context.place(line.start), context.place(line.end)];
  const template = context.problems.find(
    (other) => other.code === "unquoted-template" && other.start >= start && other.start <= end,
  );
  // Of the two on one line, the later follows from the earlier.
  if (template && template.start <= context.place(found.start)) return;
  if (template) context.problems.splice(context.problems.indexOf(template), 1);
  if (
    found.fix &&
    compose(applyEdits(parsedText, found.fix.edits), context.place).some(({ errors }) => errors.length > 0)
  )
    delete found.fix;
  context.problems.push(moved(found, context.place));
}

function readItem(itemText: string, context: Conversion): YamlNode[] {
  const [document] = compose(itemText, context.place);
  if (!document) return [];
  const items = isSeq(document.contents) ? document.contents.items : [];
  const nodes = items.map((item) => convert(item, context, LIST_DEPTH + 1));
  addSyntaxError(document, itemText, context);
  return nodes;
}

class FileParser {
  readonly cache: ItemCache = new Map();
  private readonly text: string;
  private readonly earlier: ItemCache | undefined;
  private values = 0;

  constructor(text: string, earlier?: ItemCache) {
    this.text = text;
    this.earlier = earlier;
  }

  /** Parses the text with a dash in place of each list, and then puts the lists' items in. */
  parse(lists: SplitList[]): YamlDocument[] {
    this.values = 0;
    let frame = "";
    let taken = 0;
    const gaps: { at: number; shift: number }[] = [];
    for (const list of lists) {
      frame += `${this.text.slice(taken, list.start)}${" ".repeat(list.indent)}- ~\n`;
      taken = list.end;
      gaps.push({ at: frame.length - 1, shift: taken - frame.length });
    }
    frame += this.text.slice(taken);
    const place = (offset: number): number =>
      offset + (gaps[partitionPoint(gaps, ({ at }) => at <= offset) - 1]?.shift ?? 0);

    const unplaced = new Map(lists.map((list) => [list.start + list.indent, list]));
    const documents = compose(frame, place).map((document) =>
      this.readDocument(document, frame, place, unplaced),
    );
    // What looked like a list was something else, such as the text of a prompt.
    return unplaced.size === 0 ? documents : this.parse([]);
  }

  private readDocument(
    document: Document.Parsed,
    frame: string,
    place: Conversion["place"],
    unplaced: Map<number, SplitList>,
  ): YamlDocument {
    const span = {
      start: place(document.range[0]),
      end: Math.min(place(document.range[2]), this.text.length),
    };
    const context: Conversion = { text: this.text, place, anchors: noAnchors(this.values), problems: [] };
    context.splice = (start, depth) => {
      const list = depth === LIST_DEPTH ? unplaced.get(start) : undefined;
      if (!list) return undefined;
      // A list that runs on in the frame is malformed in a way that only the whole text shows.
      const written = document.getIn(["spec", "steps"], true) ?? document.getIn(["spec", "cases"], true);
      if (!isSeq(written) || written.items.length !== 1) return undefined;
      unplaced.delete(start);
      return list.items.flatMap((item) => this.itemAt(item, context.anchors, context.problems));
    };
    let root: YamlNode = { ...span, value: null };
    try {
      if (document.contents) root = convert(document.contents, context, 0);
      addSyntaxError(document, frame, context);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      for (const [start] of unplaced) if (start >= span.start && start <= span.end) unplaced.delete(start);
      context.problems = [error.problem];
    }
    this.values = context.anchors.values;
    return { ...span, root, problems: context.problems };
  }

  private itemAt(span: Span, anchors: Anchors, problems: Problem[]): YamlNode[] {
    const itemText = this.text.slice(span.start, span.end);
    const place = (offset: number): number => offset + span.start;
    let item = this.earlier?.get(itemText);
    if (!item) {
      // An edited item outlives this version of the file, all of which a slice of it would keep alive.
      const own = this.earlier ? structuredClone(itemText) : itemText;
      const alone: Conversion = { text: own, place: (at) => at, anchors: noAnchors(), problems: [] };
      try {
        const nodes = /[&*]\S/.test(itemText) && anchors.named.size > 0 ? [] : readItem(own, alone);
        if (nodes.length > 0 && !alone.linked)
          item = { nodes, problems: alone.problems, size: alone.anchors.size, values: alone.anchors.values };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }
    if (!item) {
      // With anchors or aliases it depends on the rest of the file, so it is read in place each time.
      const context: Conversion = { text: this.text, place, anchors, problems: [] };
      const nodes = readItem(itemText, context);
      for (const problem of context.problems) problems.push(problem);
      return nodes;
    }
    this.cache.set(itemText, item);
    anchors.size += item.size;
    countValues(anchors, item.values);
    for (const problem of item.problems) problems.push(moved(problem, place));
    return item.nodes.map((node) => ({ ...node, shift: span.start }));
  }
}

/** Never throws. An item that `earlier` has keeps its very value, so what was derived from it can be kept too. */
export function parseYaml(
  text: string,
  earlier?: ItemCache,
): { documents: YamlDocument[]; cache: ItemCache } {
  const parser = new FileParser(text, earlier);
  try {
    if (text.length > LIMITS.lines && new Lines(text).positionAt(text.length - 1).line >= LIMITS.lines)
      throw new FileRefusal(LIMITS.lines, "lines");
    refuseTooManyValues(text);
    return { documents: parser.parse(splitLists(text)), cache: parser.cache };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof FileRefusal)) throw error;
    const problem: Problem =
      error instanceof Refusal
        ? error.problem
        : { code: "too-large", message: error.message, start: 0, end: 0 };
    const span = { start: 0, end: text.length };
    return {
      documents: [{ ...span, root: { ...span, value: null }, problems: [problem] }],
      cache: parser.cache,
    };
  }
}
