import { randomUUID } from "node:crypto";
import type { Queries } from "./database.ts";

/** How long the others wait for a worker that died during its turn. */
const TURN_MILLISECONDS = 9000;
const HASHES_AT_ONCE = 500;

/** Each a unit vector, by the hash of its text. */
export type Vectors = Map<string, Float32Array>;

function marks(count: number, mark = "?"): string {
  return Array.from({ length: count }, () => mark).join(", ");
}

/** The vectors that any machine has paid for, of one base and one model. Losing them costs nothing but that price. */
export class SharedEmbeddings {
  private readonly queries: Queries;
  private readonly space: string;

  constructor(queries: Queries, space: string) {
    this.queries = queries;
    this.space = space;
  }

  async find(hashes: string[]): Promise<Vectors> {
    const sql = `SELECT hash, base64 FROM embeddings WHERE space = ? AND hash IN (${marks(hashes.length)})`;
    const rows = await this.queries.query<{ hash: string; base64: string }>(sql, this.space, ...hashes);
    // A copy, since a small buffer starts anywhere in Node's pool.
    const decode = (base64: string): ArrayBuffer => new Uint8Array(Buffer.from(base64, "base64")).buffer;
    return new Map(rows.map(({ hash, base64 }) => [hash, new Float32Array(decode(base64))]));
  }

  async add(vectors: Vectors): Promise<void> {
    // In one order on every machine, so that two cannot each wait for a row of the other's.
    const rows = [...vectors].sort(([one], [other]) => (one < other ? -1 : 1));
    await this.queries.query(
      `INSERT INTO embeddings (space, hash, base64) VALUES ${marks(rows.length, "(?, ?, ?)")} ON CONFLICT DO NOTHING`,
      ...rows.flatMap(([hash, { buffer }]) => [this.space, hash, Buffer.from(buffer).toString("base64")]),
    );
  }

  async drop(hashes: string[]): Promise<void> {
    for (let first = 0; first < hashes.length; first += HASHES_AT_ONCE) {
      const some = hashes.slice(first, first + HASHES_AT_ONCE);
      const sql = `DELETE FROM embeddings WHERE space = ? AND hash IN (${marks(some.length)})`;
      await this.queries.query(sql, this.space, ...some);
    }
  }

  async clear(): Promise<void> {
    await this.queries.query("DELETE FROM embeddings WHERE space = ?", this.space);
  }

  /** Keeps two machines from paying for the same vectors. It gives nothing while another has the turn. */
  async ifMyTurn<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const { queries, space } = this;
    const owner = randomUUID();
    const taken = await queries.query(
      `INSERT INTO embedding_turns (space, owner, ends_at) VALUES (?, ?, ?) ON CONFLICT (space)
      DO UPDATE SET owner = excluded.owner, ends_at = excluded.ends_at WHERE embedding_turns.ends_at < ? RETURNING owner`,
      space,
      owner,
      Date.now() + TURN_MILLISECONDS,
      Date.now(),
    );
    if (taken.length === 0) return undefined;
    // If either of these fails, the turn runs out by itself.
    const onMyTurn = (sql: string, ...first: number[]): Promise<unknown> =>
      queries.query(`${sql} WHERE space = ? AND owner = ?`, ...first, space, owner).catch(() => undefined);
    const renewing = setInterval(
      () => void onMyTurn("UPDATE embedding_turns SET ends_at = ?", Date.now() + TURN_MILLISECONDS),
      TURN_MILLISECONDS / 3,
    );
    try {
      return await work();
    } finally {
      clearInterval(renewing);
      await onMyTurn("DELETE FROM embedding_turns");
    }
  }
}
