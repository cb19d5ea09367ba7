import mysql, { type FieldPacket, type QueryError, type ResultSetHeader } from "mysql2";
import { Failure } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Refusal } from "./failures.ts";
import { exactInteger } from "./rows.ts";
import type { Link } from "./server.ts";

const { Types, TypedParameter } = mysql;

function refusalIn(error: unknown): Refusal | undefined {
  const { sqlState, code = "" } = error as Partial<QueryError>;
  if (sqlState === undefined || /SHUTDOWN|INTERRUPTED|KILLED/.test(code)) return undefined;
  if (sqlState === "25006") return "read_only";
  if (/ACCESS_DENIED|BAD_DB/.test(code)) return "denied";
  return /LOCK_|CON_COUNT/.test(code) ? "passing" : "statement";
}

/** A setting that was passed over might be the one that asks for encryption. */
function usesTls({ searchParams }: URL): boolean {
  return [...searchParams].some(([name, value]) => {
    if (/^ssl(?:[-_]?mode)?$/i.test(name)) return !/^(?:disabled?|false)$/i.test(value);
    throw new Failure("invalid_graph", `A MySQL URL takes only "ssl-mode" after its "?", not "${name}".`);
  });
}

function cellOf(value: unknown, { columnType }: FieldPacket): unknown {
  if (typeof value !== "string") return value;
  if (columnType === Types.LONGLONG) return exactInteger(value);
  if (columnType === Types.TIMESTAMP) return `${value.replace(" ", "T")}Z`;
  return columnType === Types.JSON ? parseJson(value) : value;
}

export function mysqlLink(url: URL): Link {
  const connection = mysql.createConnection({
    host: url.hostname.replaceAll(/[[\]]/g, ""),
    port: Number(url.port) || 3306,
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: decodeURIComponent(url.pathname.slice(1)),
    ssl: usesTls(url) ? { rejectUnauthorized: true, verifyIdentity: true } : undefined,
    flags: ["-LOCAL_FILES"],
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
  });
  // A statement that streams its rows does not hear of a lost connection itself.
  const lost = new Promise<never>((_resolve, reject) => connection.on("error", reject));
  lost.catch(() => undefined);
  const command = (sql: string): Promise<unknown> => connection.promise().query(sql);
  return {
    async begin(writes) {
      await command("SET time_zone = '+00:00'");
      // For the session, since a statement such as DROP first commits the transaction that it is in.
      if (!writes) await command("SET SESSION TRANSACTION READ ONLY");
      await command("START TRANSACTION");
      return `KILL ${connection.threadId}`;
    },
    run({ text, values }, rows) {
      // Any number would go as a double, which LIMIT refuses.
      const typed = values.map((value) =>
        Number.isSafeInteger(value) ? TypedParameter.BIGINT(value) : value,
      );
      const { promise, resolve, reject } = Promise.withResolvers<number>();
      let fields: FieldPacket[] = [];
      let changed = 0;
      const take = (row: unknown[] | ResultSetHeader): void => {
        if (!Array.isArray(row)) changed += row.affectedRows;
        else
          rows.add(
            fields.map(({ name }) => name),
            fields.map((field, at) => cellOf(row[at], field)),
          );
      };
      connection
        .execute({ sql: text, rowsAsArray: true }, typed)
        .on("fields", (given: FieldPacket[] | undefined) => (fields = given ?? []))
        .on("result", (row: unknown[] | ResultSetHeader) => {
          try {
            take(row);
          } catch (error) {
            connection.pause();
            reject(error);
          }
        })
        .on("error", reject)
        .on("end", () => resolve(changed));
      return Promise.race([promise, lost]);
    },
    command,
    refusalIn,
    close() {
      connection.destroy();
      // That only half closes the socket, which a server that never answers would keep open.
      (connection as unknown as { stream: { destroy(): void } }).stream.destroy();
    },
  };
}
