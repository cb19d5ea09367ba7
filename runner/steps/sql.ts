import { isSqlWrite, type SqlStep } from "../../language/steps/sql.ts";
import type { SqlResult } from "../sql/rows.ts";
import { bind } from "../sql/statement.ts";
import type { Executor } from "./executor.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const DEFAULT_MAX_ROWS = 1000;

export const sql: Executor<SqlStep> = {
  async run(step, context) {
    const { connection, query, max_rows: maxRows = DEFAULT_MAX_ROWS, timeout, retry } = step.sql;
    const address = context.resources.database(connection);
    const { text, values } = bind(query, context.names, address.dialect);
    const writes = isSqlWrite(step);
    const result = await context.call({
      request: { connection, query: text, parameters: values },
      timeoutSeconds: timeout ?? DEFAULT_TIMEOUT_SECONDS,
      retry,
      details: () => ({ max_rows: step.sql.max_rows }),
      writes,
      async send(channel) {
        const databases = await channel.shared(
          "sql",
          async () => new (await import("../sql/databases.ts")).Databases(),
        );
        return { response: await databases.run(address, { text, values, writes, maxRows }, channel.signal) };
      },
      accept: (response: SqlResult) => (writes ? response : response.rows),
    });
    return { result };
  },
};
