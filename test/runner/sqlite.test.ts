import { openSqlite } from "../../runner/store/sqlite.ts";
import { Store } from "../../runner/store/store.ts";
import { kept, project } from "../support/project.ts";
import { storeContract } from "./store-contract.ts";

describe("the store on SQLite", () =>
  storeContract(async () => kept(Store.open(await openSqlite(project({}).root)))));
