import assert from "node:assert/strict";
import * as fs from "node:fs/promises";
import { basename, join } from "node:path";
import { loadProject } from "../../language/project/load.ts";
import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { allReferences } from "../../server/features/navigation.ts";
import { rename } from "../../server/features/rename.ts";

describe("steps and names that scripts read", () => {
  let folder: string;
  before(async () => (folder = await temporaryFolder()));
  after(() => removeFolder(folder));

  /** The cursor is on the first `word` of a workflow whose last step has this script. */
  async function at(word: string, script: string, saved = "") {
    const path = join(folder, "flow.agent.yaml");
    const text = `kind: Workflow
metadata: { name: flow }
spec:
  steps:
    - { id: draft, kind: Template, template: "{{ topic }}", output_key: score }
    - { id: clerk, kind: AutonomousAgent, agent: { steering: Help } }
    - { id: last, kind: Functional, script: { ${script} } }
`;
    await fs.writeFile(path, text);
    await fs.writeFile(join(folder, "total.js"), saved);
    const project = await loadProject(fs, folder, {});
    return [{ project, file: project.files.get(path) }, text.indexOf(word) + 1] as const;
  }
  const FILE = "language: javascript, file: total.js";
  const inline = (code: string, language = "javascript") => `language: ${language}, code: "${code}"`;

  it("lists a script file's reads among the references, and each inline one once", async () => {
    const places = async (...script: [string, string?]) =>
      (await allReferences(...(await at("draft", ...script)), false)).map(
        ({ uri, range: { start } }) => `${basename(uri)} ${start.line}:${start.character}`,
      );
    const saved = '\uFEFFconst draft = steps.draft; // steps.draft\r\nreturn ["🙂", steps["draft"]];';
    assert.deepEqual(await places(FILE, saved), ["total.js 0:20", "total.js 1:21"]);
    assert.deepEqual(await places(inline("return steps.draft")), ["flow.agent.yaml 6:88"]);
  });

  it("refuses a rename that would leave a script reading the old name, and says where", async () => {
    await assert.rejects(
      rename(...(await at("draft", FILE, "\nreturn steps.draft")), "outline"),
      /total\.js:2/,
    );
    for (const [word, script] of [
      ["score", inline("return score * 2")],
      ["score", inline("return ok ? score: 0")],
      ["score", inline("score = score + 1", "python")],
      ["topic", inline("return input.topic")],
      ["clerk", inline("return clerk_result")],
      ["draft", inline("const { draft } = steps; return draft")],
    ])
      await assert.rejects(
        rename(...(await at(word, script)), "other"),
        /flow\.agent\.yaml:7.*cannot change/,
        script,
      );
  });

  it("refuses a hyphen after a dot, but not in brackets", async () => {
    await assert.rejects(rename(...(await at("draft", inline("return steps.draft"))), "first-go"), /minus/);
    const { changes } = await rename(...(await at("draft", inline("return steps['draft']"))), "first-go");
    assert.equal(Object.values(changes).flat().length, 2);
  });

  it("renames past a script's own variables, keys, fields and texts", async () => {
    for (const script of [
      inline("const score = 1; return score"),
      inline("return { score: previous.score, text: 'score' }"),
      inline("score = 1; return score", "python").replace("; ", "\\n"),
    ]) {
      const { changes } = await rename(...(await at("score", script)), "points");
      assert.equal(Object.values(changes).flat().length, 1, script);
    }
  });
});
