import assert from "node:assert/strict";
import { KeyValues } from "../../runner/store/key-values.ts";
import { openPostgresql } from "../../runner/store/postgresql.ts";
import { Store } from "../../runner/store/store.ts";
import { newDatabase, query } from "../support/postgresql.ts";
import { kept } from "../support/project.ts";
import { storeContract } from "./store-contract.ts";

describe("the store on PostgreSQL", () => {
  const open = async (url) => kept(Store.open(await openPostgresql(url ?? (await newDatabase()))));

  storeContract(open);

  it("is set up once by processes that start together, apart from the database's other tables", async () => {
    const url = await newDatabase();
    await query(url, "CREATE TABLE runs (theirs TEXT)");
    const stores = await Promise.all([open(url), open(url), open(url)]);
    assert.deepEqual(await Promise.all(stores.map((store) => store.list(1))), [[], [], []]);
  });

  it("refuses a newer format", async () => {
    const url = await newDatabase();
    await open(url);
    await query(url, "UPDATE agentgraph.format SET version = 999");
    await assert.rejects(open(url), /newer Agent Graph \(format 999/);
  });

  it("lists keys in SQLite's order, whatever the database's language", async () => {
    const keys = await (await open()).dataFor(undefined).change("a", "c", async (queries) => {
      const values = new KeyValues(queries, "c");
      for (const key of ["é", "b", "Z", "a"]) await values.set(key, 1);
      return (await values.list("", 9)).map(({ key }) => key);
    });
    assert.deepEqual(keys, ["Z", "a", "b", "é"]);
  });

  it("names what is wrong with an address, without its password", async () => {
    const url = await newDatabase();
    await assert.rejects(open(`${url}x`), /cannot be used: database "test\d+x" does not exist/);
    await assert.rejects(
      open(url.replace("postgres@", "ann:hunter22@")),
      /cannot be used: password authentication failed for user "ann"\.$/,
    );
    await assert.rejects(open(url.replace("postgres@", "ann:a#b@")), /percent-encoded/);
    await assert.rejects(open(url.replace("postgres:", "mysql:")), /must look like/);
  });
});
