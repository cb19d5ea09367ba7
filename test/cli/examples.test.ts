import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { STEP_KINDS } from "../../language/steps/registry.ts";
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

  it("run as the README shows", async () => {
    const readme = readFileSync(new URL("../../README.md", import.meta.url), "utf8");
    const [, file, input] = /agentgraph -- run examples\/(\S+) --input "(.*)"/.exec(readme);
    const { code, stdout } = await copy().cli("run", file, "--input", input);
    assert.equal(code, 0);
    assert.match(stdout, /five working days/);
  });

  it("use every kind of step", () => {
    const { root } = copy();
    const files = readdirSync(root).filter((name) => name.endsWith(".agent.yaml"));
    const text = files.map((name) => readFileSync(join(root, name), "utf8")).join("\n");
    assert.deepEqual(
      STEP_KINDS.filter((kind) => !new RegExp(`kind: ${kind}\\b`).test(text)),
      [],
    );
  });

  it("pass their tests with no key", async () => {
    const { code, json } = await copy().cli("test", "--json");
    assert.deepEqual([code, json.cases.filter(({ status }) => status !== "passed")], [0, []]);
    assert.ok(json.passed >= 9);
  });
});
