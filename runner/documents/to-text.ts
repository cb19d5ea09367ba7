import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { Failure } from "../failure.ts";

export const MOST_DOCUMENT_BYTES = 25 * 1024 * 1024;
export const MOST_CHARACTERS = 10_000_000;

export interface DocumentText {
  /** One for each page of a PDF. Any other document is one piece. */
  pieces: string[];
  /** What a reader can find a passage by in the file itself. */
  unit?: "page" | "line";
}

/** Throws the reason, as a sentence about "it". */
type Reader = (bytes: Uint8Array) => Promise<DocumentText>;

/** With one kind of line end, and nothing that a database would refuse or cut short. */
export function cleanText(text: string): string {
  return text.replaceAll(/\r\n?/g, "\n").replaceAll("\0", "\ufffd").toWellFormed();
}

function decode(bytes: Uint8Array): string {
  // No text holds a zero byte, though UTF-8 allows it.
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Error("It is not UTF-8 text, PDF or DOCX. Save it as one of those.");
  return new TextDecoder().decode(bytes);
}

async function fromHtml(html: string): Promise<DocumentText> {
  const { MOST_TAGS, readable } = await import("./html.ts");
  const { text, isCut } = readable({ text: html, isCut: false });
  if (isCut) throw new Error(`It has more than ${MOST_TAGS.toLocaleString("en-US")} tags. Split it.`);
  return { pieces: [text] };
}

const readPlain: Reader = async (bytes) => ({ pieces: [decode(bytes)], unit: "line" });
const readHtml: Reader = (bytes) => fromHtml(decode(bytes));

const READERS = new Map<string, Reader>([
  [".html", readHtml],
  [".htm", readHtml],
  [".pdf", async (bytes) => ({ pieces: await (await import("./pdf.ts")).pdfPages(bytes), unit: "page" })],
  [".docx", async (bytes) => ({ pieces: [await (await import("./docx.ts")).docxText(bytes)] })],
]);

function unreadable(name: string, reason: string): Failure {
  return new Failure("invalid_input", `"${name}" cannot be read. ${reason}`);
}

/** For a caller that knows the size before it has the bytes. */
export function refuseOversized(name: string, size: number): void {
  if (size > MOST_DOCUMENT_BYTES)
    throw unreadable(name, `It is larger than ${MOST_DOCUMENT_BYTES / 1024 / 1024} MB.`);
}

/** The name's extension chooses the parser. Any that has none is taken for text. */
export async function readDocument(name: string, bytes: Uint8Array): Promise<DocumentText> {
  refuseOversized(name, bytes.length);
  const read = READERS.get(extname(name).toLowerCase()) ?? readPlain;
  const document = await read(bytes).catch((error: Error) => {
    throw unreadable(name, error.message);
  });
  const pieces = document.pieces.map(cleanText);
  if (pieces.reduce((length, piece) => length + piece.length, 0) > MOST_CHARACTERS)
    throw unreadable(name, `It holds more than ${MOST_CHARACTERS.toLocaleString("en-US")} characters.`);
  return { ...document, pieces };
}

/** Markdown, text, HTML, PDF or DOCX, as text. Throws a `Failure` that names a file which cannot be read. */
export async function documentText(name: string, bytes: Uint8Array): Promise<string> {
  return (await readDocument(name, bytes)).pieces.join("\n\n");
}
