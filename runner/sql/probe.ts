import { toText } from "../../language/json.ts";
import type { Dialect } from "../../language/sql/statement.ts";
import type { DatabaseAddress } from "../secrets/data-connections.ts";
import { Databases } from "./databases.ts";

const COUNT_TABLES = "count(*) AS found FROM information_schema.tables WHERE table_schema";

const QUERIES: Record<Dialect, string> = {
  sqlite:
    "SELECT 'SQLite ' || sqlite_version() AS server, count(*) AS found FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
  postgresql: `SELECT 'PostgreSQL ' || current_setting('server_version') AS server, ${COUNT_TABLES} = ANY (current_schemas(false))`,
  mysql: `SELECT concat('MySQL ', version()) AS server, ${COUNT_TABLES} = database()`,
};

export async function probeDatabase(address: DatabaseAddress, signal: AbortSignal): Promise<string> {
  const databases = new Databases();
  const statement = { text: QUERIES[address.dialect], values: [], writes: false, maxRows: 1 };
  const { rows } = await databases.run(address, statement, signal).finally(() => databases.close());
  const { server, found } = rows[0] ?? {};
  return `Connected to ${toText(server)}, which has ${toText(found)} table${found === 1 ? "" : "s"}.`;
}
