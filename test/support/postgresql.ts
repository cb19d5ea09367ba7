import pg from "pg";
import { startPostgresql } from "../../scripts/support/data-servers.ts";

/** Call it in a `describe`. `newDatabase` gives the address of an empty database, which sorts text as English does. */
export function postgresql() {
  let count = 0;
  const suite = {
    server: undefined,
    async query(url, sql) {
      const client = new pg.Client(url);
      await client.connect();
      return (await client.query(sql).finally(() => client.end())).rows;
    },
    async newDatabase() {
      const base = `postgres://postgres@127.0.0.1:${suite.server.port}`;
      const name = `test${++count}`;
      await suite.query(
        `${base}/postgres`,
        `CREATE DATABASE ${name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`,
      );
      return `${base}/${name}`;
    },
  };
  before(async () => (suite.server = await startPostgresql()));
  after(() => suite.server?.stop());
  return suite;
}
