import pg from "pg";
import Cursor from "pg-cursor";
import { parseJson } from "../../language/parse-json.ts";
import type { Refusal } from "./failures.ts";
import { exactInteger } from "./rows.ts";
import type { Link } from "./server.ts";

type Parser = (text: string) => unknown;

const BATCH_ROWS = 200;
const CONNECT_MILLISECONDS = 30_000;
const TEXT_ARRAY = 1009;

const asText: Parser = (text) => text;
const standard = pg.types.getTypeParser as (oid: number) => Parser;

/** A type's id, the id of an array of it, and how to read it. Any type not listed stays as the server prints it. */
const TYPES: [oid: number, arrayOid: number, parser: Parser][] = [
  [16, 1000, (text) => text === "t"],
  [17, 1001, standard(17)],
  [20, 1016, exactInteger],
  [21, 1005, Number],
  [23, 1007, Number],
  [25, TEXT_ARRAY, asText],
  [114, 199, parseJson],
  [700, 1021, Number],
  [701, 1022, Number],
  [1043, 1015, asText],
  [1082, 1182, asText],
  [1114, 1115, asText],
  [1184, 1185, (text) => text.replace(/ (.*)\+00$/, "T$1Z")],
  [1700, 1231, asText],
  [2950, 2951, asText],
  [3802, 3807, parseJson],
];

function parserOf(oid: number): Parser {
  const [, arrayOid, parse = asText] = TYPES.find(([one, many]) => oid === one || oid === many) ?? [];
  const parseItems = (item: unknown): unknown =>
    Array.isArray(item) ? item.map(parseItems) : item === null ? null : parse(item as string);
  return oid === arrayOid ? (text) => parseItems(standard(TEXT_ARRAY)(text)) : parse;
}

function refusalIn(error: unknown): Refusal | undefined {
  // A server that ends the session says so first, but not whether it had committed.
  if (!(error instanceof pg.DatabaseError) || /^(?:08|57P0[12])/.test(error.code ?? "")) return undefined;
  const { code = "" } = error;
  if (code === "25006") return "read_only";
  if (/^(?:28|3D|42501)/.test(code)) return "denied";
  return /^(?:40|53300|55P03|57P03)/.test(code) ? "passing" : "statement";
}

export function postgresqlLink(url: URL): Link {
  const client = new pg.Client({
    connectionString: url.href,
    connectionTimeoutMillis: CONNECT_MILLISECONDS,
    fallback_application_name: "agentgraph",
  });
  // Left without one, the driver would send the machine's PGPASSWORD to whichever server this is.
  Object.assign(client, {
    password: () => decodeURIComponent(url.password) || url.searchParams.get("password") || " ",
  });
  // The query that is under way gets the error too.
  client.on("error", () => undefined);
  return {
    async begin(writes) {
      await client.connect();
      const settings = "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = ISO";
      await client.query(`BEGIN${writes ? "" : " READ ONLY"}; ${settings}`);
      // After a first query, the server lets no statement make the transaction writable.
      const { rows } = await client.query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
      return `SELECT pg_terminate_backend(${Number(rows[0]?.pid)})`;
    },
    async run({ text, values }, rows) {
      // A cursor uses the protocol that takes only one statement.
      const cursor = client.query(
        new Cursor<unknown[]>(text, values, { rowMode: "array", types: { getTypeParser: parserOf } }),
      );
      for (;;) {
        const [batch, result] = await new Promise<[unknown[][], pg.QueryResult | undefined]>(
          (resolve, reject) =>
            cursor.read(BATCH_ROWS, (error, ...read) => (error ? reject(error) : resolve(read))),
        );
        const columns = result?.fields.map(({ name }) => name) ?? [];
        for (const row of batch) rows.add(columns, row);
        if (batch.length === BATCH_ROWS) continue;
        // The server counts only the last batch of a statement that returns rows.
        return result?.command === "SELECT" && rows.all.length > 0
          ? 0
          : rows.all.length || (result?.rowCount ?? 0);
      }
    },
    command: (sql) => client.query(sql),
    refusalIn,
    close: () => void client.end(),
  };
}
