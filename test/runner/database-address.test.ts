import assert from "node:assert/strict";
import { databaseOf } from "../../runner/secrets/data-connections.ts";

describe("a database's URL", () => {
  const open = (url) => databaseOf("shop", { type: "sql", url }, { expand: (text) => text }, ".");

  it("is refused if a sign in its password would make the user's name the host", () => {
    for (const password of ["123/abc", "/abc", "12#abc", "1?abc", "abc/d"])
      assert.throws(() => open(`postgresql://app:${password}@127.0.0.1/shop`), /goes under "password"/);
  });

  it("may have an @ in a parameter", () => {
    assert.equal(open("postgresql://127.0.0.1/shop?user=app@tenant").url.hostname, "127.0.0.1");
  });
});
