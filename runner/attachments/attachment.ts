import * as fs from "node:fs/promises";
import { basename } from "node:path";
import { UserError } from "../../language/problems.ts";
import { MOST_DOCUMENT_BYTES } from "../documents/to-text.ts";

/** A file that a run was given. Its events hold only the name and the size. */
export interface Attachment {
  name: string;
  bytes: Buffer;
}

/** `locate` gives the place on the disk of a path as it was written, or throws why it may not be read. */
export async function readAttachments(
  paths: string[] = [],
  locate = (path: string): Promise<string> => Promise.resolve(path),
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  let room = MOST_DOCUMENT_BYTES;
  const read = async (path: string): Promise<Attachment> => {
    const name = basename(path);
    if (attachments.some((other) => other.name === name))
      throw new Error("Another attachment has that name.");
    const real = await locate(path);
    const stats = await fs.stat(real);
    if (!stats.isFile()) throw new Error("It is not a file.");
    room -= stats.size;
    if (room < 0) throw new Error(`A run takes ${MOST_DOCUMENT_BYTES / 1024 / 1024} MB of files in all.`);
    return { name, bytes: await fs.readFile(real) };
  };
  for (const path of paths) {
    attachments.push(
      await read(path).catch(({ code, message }: NodeJS.ErrnoException) => {
        throw new UserError(
          `${path} cannot be attached. ${code === "ENOENT" ? "It does not exist." : message}`,
        );
      }),
    );
  }
  return attachments;
}
