import { hash } from "node:crypto";
import { CompactEncrypt, compactDecrypt } from "jose";
import { UserError } from "../../language/problems.ts";

export const SEAL_VARIABLE = "AGENTGRAPH_WORKER_SECRET";
const SHORTEST_SECRET = 32;

/** A caller's JWT reaches a worker through the database, where neither a reader nor a backup may find it. */
export class Seal {
  private readonly key: Buffer;

  constructor(secret: string) {
    if (Buffer.byteLength(secret) < SHORTEST_SECRET)
      throw new UserError(`${SEAL_VARIABLE} must have at least ${SHORTEST_SECRET} bytes.`);
    this.key = hash("sha256", secret, "buffer");
  }

  close(token: string): Promise<string> {
    return new CompactEncrypt(Buffer.from(token))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .encrypt(this.key);
  }

  async open(sealed: string): Promise<string> {
    const { plaintext } = await compactDecrypt(sealed, this.key).catch(() => {
      throw new UserError(`Its caller's token was sealed with another ${SEAL_VARIABLE}.`);
    });
    return Buffer.from(plaintext).toString();
  }
}
