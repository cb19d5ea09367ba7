import assert from "node:assert/strict";
import { globSync, readdirSync, readFileSync } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { checkFile } from "../../language/project/check.ts";
import { loadProject } from "../../language/project/load.ts";
import { runSuites } from "../../runner/testing/run-suites.ts";
import { Suite } from "../../runner/testing/suite.ts";
import { examples } from "../../scripts/support/folders.ts";
import { createFromTemplate } from "../../server/starter/create.ts";
import { project, workflow } from "../support/project.ts";

const NAMES = globSync("*.agent.yaml", { cwd: examples })
  .filter((file) => /^kind: Workflow/m.test(readFileSync(join(examples, file), "utf8")))
  .map((file) => file.replace(".agent.yaml", ""))
  .sort();

describe("a template, alone in an empty folder", () => {
  for (const name of NAMES) {
    it(`${name} has no problems and passes its tests`, async () => {
      const { root, host } = project({});
      await createFromTemplate(name, root, examples);
      const made = await loadProject(fs, root, {});
      assert.deepEqual(
        [...made.files.values()].flatMap((file) => checkFile(file, made)),
        [],
      );
      const suites = await Promise.all(made.documentsOf("Tests").map((tests) => Suite.of(tests, made, host)));
      const { cases } = await runSuites(suites, { concurrency: 4, signal: new AbortController().signal });
      assert.deepEqual(
        cases.filter(({ status }) => status !== "passed"),
        [],
      );
      assert.notEqual(cases.length, 0);
    });
  }
});

describe("agentgraph init", () => {
  it("starts a project whose tests pass, and refuses to do so twice", async () => {
    const folder = project({});
    assert.deepEqual((await folder.cli("init", "--json")).json.written, [
      "handoff.agent.yaml",
      "agentgraph.yaml",
      ".gitignore",
    ]);
    assert.equal((await folder.cli("test")).code, 0);
    folder.write("handoff.agent.yaml", "# mine");
    const { code, stderr } = await folder.cli("init");
    assert.deepEqual([code, stderr], [2, "handoff.agent.yaml already exists. Nothing was written.\n"]);
    assert.equal(readFileSync(join(folder.root, "handoff.agent.yaml"), "utf8"), "# mine");
  });

  it("lists every example, and suggests one for a misspelt name", async () => {
    const folder = project({});
    assert.deepEqual(
      (await folder.cli("init", "--list", "--json")).json.map(({ name }) => name).sort(),
      NAMES,
    );
    const { code, stderr } = await folder.cli("init", "handof");
    assert.deepEqual([code, stderr], [2, 'No template is named "handof". Did you mean "handoff"?\n']);
    assert.deepEqual(readdirSync(folder.root), []);
  });

  it("puts named files where the project's paths start, and keeps those that exist", async () => {
    const folder = project({ "agentgraph.yaml": "kind: Project\n", "handbook/returns.md": "Mine" });
    const { json } = await folder.cli("init", "rag-assistant", "--out", "agents/new", "--json");
    assert.deepEqual(json.written, [
      "agents/new/rag-assistant.agent.yaml",
      "handbook/shipping.md",
      "handbook/warranty.txt",
    ]);
    assert.deepEqual(json.kept, ["handbook/returns.md"]);
    assert.equal(readFileSync(join(folder.root, "handbook/returns.md"), "utf8"), "Mine");
  });

  it("writes nothing if the project has one of the template's names", async () => {
    const { root } = project(workflow("- { id: a, kind: Response, response: x }", "", "billing-specialist"));
    await assert.rejects(
      createFromTemplate("handoff", root, examples),
      /already has the Workflow "billing-specialist"/,
    );
    assert.deepEqual(readdirSync(root), ["main.agent.yaml"]);
  });

  it("names a folder that cannot be written", async () => {
    const { code, stderr } = await project({ taken: "" }).cli("init", "--out", "taken");
    assert.equal(code, 2);
    assert.match(stderr, /^taken.handoff\.agent\.yaml cannot be written\./);
  });
});
