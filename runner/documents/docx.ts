import JSZip from "jszip";
import mammoth from "mammoth";

/** A small archive can unpack to more than the memory holds. */
const MOST_MARKUP_BYTES = 50 * 1024 * 1024;

function damaged(): never {
  // Word wraps an encrypted document in another format, which looks the same from here.
  throw new Error("It is damaged, is encrypted, or is not a DOCX file. Save it again without a password.");
}

/** Stops unpacking once the size is past `most`. */
function unpackedSize(entry: JSZip.JSZipObject, most: number): Promise<number> {
  return new Promise((resolve, reject) => {
    let size = 0;
    const stream = entry.nodeStream();
    stream.on("error", reject).on("end", () => resolve(size));
    stream.on("data", (piece: Buffer) => {
      size += piece.length;
      if (size <= most) return;
      stream.pause();
      resolve(size);
    });
  });
}

export async function docxText(bytes: Uint8Array): Promise<string> {
  let room = MOST_MARKUP_BYTES;
  for (const entry of (await JSZip.loadAsync(bytes).catch(damaged)).file(/\.(?:xml|rels)$/i)) {
    room -= await unpackedSize(entry, room).catch(damaged);
    if (room < 0) throw new Error(`It unpacks to more than ${MOST_MARKUP_BYTES / 1024 / 1024} MB.`);
  }
  return (await mammoth.extractRawText({ buffer: Buffer.from(bytes) }).catch(damaged)).value.trim();
}
