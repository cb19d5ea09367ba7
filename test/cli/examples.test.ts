import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { project } from "../support/project.ts";

describe("the examples", () => {
  function copy() {
    const folder = project({});
    cpSync(new URL("../../examples", import.meta.url), folder.root, {
      recursive: true,
      filter: (path) => !/\.agentgraph|\.env$/.test(path),
    });
    return folder;
  }

  it("have no problems", async () => assert.deepEqual((await copy().cli("check", "--json")).json, []));

  it("pass their tests with no key", async () => {
    const { code, json } = await copy().cli("test", "--json");
    assert.deepEqual([code, json.cases.filter(({ status }) => status !== "passed")], [0, []]);
    assert.ok(json.passed >= 9);
  });
});
