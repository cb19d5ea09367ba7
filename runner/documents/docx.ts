/** Reads the markup as it is unpacked. As a tree, that of a file of 60 kB can fill a gigabyte. */
import { posix } from "node:path";
import { type Handler, Parser } from "htmlparser2";
import JSZip from "jszip";

/** A small archive can unpack to more than there is time to read. */
const MOST_MARKUP_BYTES = 50 * 1024 * 1024;
/** The parser's time grows with the square of the nesting. */
const MOST_DEPTH = 200;

/** Tab stops, what tracked changes have taken out, and the newer of two forms of one content. */
const UNREAD = new Set(["pPr", "del", "moveFrom", "Choice"]);
const ENDINGS = new Map(Object.entries({ p: "\n\n", br: "\n", cr: "\n", tab: "\t", noBreakHyphen: "-" }));

function damaged(): Error {
  // Word wraps an encrypted document in another format, which looks the same from here.
  return new Error("It is damaged, is encrypted, or is not a DOCX file. Save it again without a password.");
}

class Archive {
  private readonly zip: JSZip;
  private room = MOST_MARKUP_BYTES;

  constructor(zip: JSZip) {
    this.zip = zip;
  }

  /** The handler gets names without their prefix. Says whether there is such a part. */
  async parse(part: string, handler: Partial<Handler>): Promise<boolean> {
    const stream = this.zip.file(part)?.nodeStream();
    if (!stream) return false;
    const local = (name: string): string => name.slice(name.indexOf(":") + 1);
    const decoder = new TextDecoder();
    let depth = 0;
    const parser = new Parser(
      {
        ...handler,
        onopentag(name, attributes) {
          if (++depth > MOST_DEPTH) throw damaged();
          handler.onopentag?.(local(name), attributes, false);
        },
        onclosetag(name) {
          depth--;
          handler.onclosetag?.(local(name), false);
        },
      },
      { xmlMode: true },
    );
    await new Promise((resolve, reject) => {
      stream.on("error", () => reject(damaged())).on("end", resolve);
      stream.on("data", (piece: Buffer) => {
        try {
          this.room -= piece.length;
          if (this.room < 0)
            throw new Error(`It unpacks to more than ${MOST_MARKUP_BYTES / 1024 / 1024} MB.`);
          parser.write(decoder.decode(piece, { stream: true }));
        } catch (error) {
          stream.pause().removeAllListeners("data");
          reject(error);
        }
      });
    });
    if (depth !== 0) throw damaged();
    return true;
  }

  /** Nothing, if there is no such part. */
  async textOf(part: string): Promise<string | undefined> {
    const pieces: string[] = [];
    let [unread, isText] = [0, false];
    const exists = await this.parse(part, {
      onopentag(name) {
        if (unread > 0 || UNREAD.has(name)) unread++;
        isText = unread === 0 && name === "t";
      },
      ontext(text) {
        if (isText) pieces.push(text);
      },
      onclosetag(name) {
        isText = false;
        if (unread > 0) unread--;
        else if (ENDINGS.has(name)) pieces.push(ENDINGS.get(name) as string);
      },
    });
    return exists ? pieces.join("").trim() : undefined;
  }
}

/** The body, and after it the footnotes and endnotes. */
export async function docxText(bytes: Uint8Array): Promise<string> {
  const archive = new Archive(await JSZip.loadAsync(bytes).catch(() => Promise.reject(damaged())));
  let main = "word/document.xml";
  await archive.parse("_rels/.rels", {
    onopentag(_name, { Type, Target }) {
      if (Type?.endsWith("/officeDocument") && Target) main = Target.replace(/^\//, "");
    },
  });
  const texts = [await archive.textOf(main)];
  if (texts[0] === undefined) throw damaged();
  for (const notes of ["footnotes.xml", "endnotes.xml"])
    texts.push(await archive.textOf(posix.join(posix.dirname(main), notes)));
  return texts.filter(Boolean).join("\n\n");
}
