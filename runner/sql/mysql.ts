import mysql, {
  type ConnectionOptions,
  type FieldPacket,
  type QueryError,
  type ResultSetHeader,
} from "mysql2";
import { Failure } from "../failure.ts";
import { parseJson } from "../../language/parse-json.ts";
import type { Refusal } from "./failures.ts";
import { exactInteger } from "./rows.ts";
import type { Link } from "./server.ts";

const { Types, TypedParameter } = mysql;

function refusalIn(error: unknown): Refusal | undefined {
  const { sqlState, code = "" } = error as Partial<QueryError>;
  if (code === "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED") return "denied";
  if (sqlState === undefined || /SHUTDOWN|INTERRUPTED|KILLED/.test(code)) return undefined;
  if (sqlState === "25006") return "read_only";
  if (/ACCESS_DENIED|BAD_DB/.test(code)) return "denied";
  return /LOCK_|CON_COUNT/.test(code) ? "passing" : "statement";
}

/** An unknown setting is refused, since it might be the one that asks for encryption. */
function securityOf({
  searchParams,
  hostname,
}: URL): Pick<ConnectionOptions, "ssl" | "allowPublicKeyRetrieval"> {
  let usesTls = false;
  // Without TLS, the password is encrypted with a key that anyone on the way could replace.
  let allowPublicKeyRetrieval = ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
  for (const [name, value] of searchParams) {
    const isOn = !/^(?:disabled?|false)$/i.test(value);
    if (/^ssl(?:[-_]?mode)?$/i.test(name)) usesTls = isOn;
    else if (name === "allowPublicKeyRetrieval") allowPublicKeyRetrieval = isOn;
    else
      throw new Failure(
        "invalid_graph",
        `A MySQL URL takes "ssl-mode" and "allowPublicKeyRetrieval", but not "${name}".`,
      );
  }
  return {
    ssl: usesTls ? { rejectUnauthorized: true, verifyIdentity: true } : undefined,
    allowPublicKeyRetrieval,
  };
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
    ...securityOf(url),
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
