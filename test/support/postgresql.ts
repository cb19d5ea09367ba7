import pg from "pg";
import { startPostgresql } from "../../scripts/support/data-servers.ts";

let starting;
let count = 0;

after(async () => (await starting)?.stop());

export async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** The address of an empty database, which sorts text as English does. All tests share one server. */
export async function newDatabase() {
  const { port } = await (starting ??= startPostgresql());
  const base = `postgres://postgres@127.0.0.1:${port}`;
  const name = `test${++count}`;
  await query(
    `${base}/postgres`,
    `CREATE DATABASE ${name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'`,
  );
  return `${base}/${name}`;
}

export async function restartPostgresql(whileDown) {
  await (await starting).restart(whileDown);
}
