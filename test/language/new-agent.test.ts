import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import { agentName } from "../../language/starter/agent-name.ts";
import { agentYaml } from "../../language/starter/new-agent.ts";
import { offersOf } from "../../language/starter/offers.ts";
import { examples } from "../../scripts/support/folders.ts";
import { createAgent, projectAround } from "../../server/starter/create.ts";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";

const PLAIN = {
  name: "main",
  description: "",
  request: "Hello",
  instructions: "Be brief.",
  model: "default",
  tools: [],
  sources: [],
  skills: [],
  remembers: false,
  masksPersonalData: false,
};
const PIECES = [
  "{{",
  "}}",
  "{%",
  "%}",
  "{",
  "-",
  " input ",
  "raw",
  '"',
  "'",
  ": ",
  " #",
  "\\",
  "\n",
  "\t",
  "---",
  "no",
  "1e3",
  "${KEY}",
  "*a",
  "é😀",
  "\u2028",
];

describe("New Agent", () => {
  it("writes any text so that it checks clean and reads back the same", () => {
    const text = fc
      .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 })
      .map((parts) => parts.join(""));
    const property = fc.property(text, text, (description, request) => {
      const made = new Project("/made", {});
      const name = agentName(request) || "main";
      const plan = { ...PLAIN, name, description, request, instructions: `Say ${description}` };
      const file = made.set("/made/main.agent.yaml", agentYaml(plan, "documents"));
      assert.deepEqual(checkFile(file, made), []);
      const [agent, tests] = file.documents;
      assert.deepEqual(
        [agent.name, agent.description, tests.spec.cases[0].input],
        [name, description, request],
      );
    });
    return fc.assert(property, { seed: 6, numRuns: 300 });
  });

  it("sends the instructions to the model as they were typed", async () => {
    const server = await kept(startModelServer(({ messages }) => messages[0].content));
    const folder = project({ "model.agent.yaml": modelAt(server) });
    const instructions = `Keep {{ name }}, {% if x %}, {{{a}}}, {%- raw -%} and "quotes": # all of it {{`;
    await createAgent({ ...PLAIN, instructions }, folder.root, examples);
    assert.ok((await folder.run("Hi")).output.includes(instructions));
  });

  it("offers what the project has, and with all of it writes an agent that passes its test", async () => {
    const folder = project({
      "helper.agent.yaml":
        workflow("- { id: a, kind: Response, response: x }", "", "helper") +
        document("Knowledge", "main-documents", "sources: [{ path: docs }]"),
      "off.agent.yaml": `${workflow("- { id: a, kind: Response, response: x }", "", "paused")}enabled: false\n`,
      "docs/faq/returns.md": "Returns are free.",
      "skills/refund/SKILL.md": "# Refunds",
      ".vscode/notes.md": "Out of reach",
    });
    const offers = offersOf(await projectAround(folder.root));
    assert.deepEqual(
      offers.workflows.map(({ name }) => name),
      ["helper"],
    );
    assert.deepEqual(offers.sources, ["docs", "docs/faq", "skills", "skills/refund"]);
    assert.deepEqual(offers.skills, ["skills/refund/SKILL.md", "docs/faq/returns.md"]);
    const plan = {
      ...PLAIN,
      access: { owner: "support", visibility: "team" },
      temperature: 0,
      topP: 0.9,
      maxTokens: 100,
      tools: [
        { builtin: "fetch_url", approval: true },
        { workflow: "helper" },
        { knowledge: "main-documents" },
      ],
      sources: ["docs/faq"],
      skills: offers.skills,
      remembers: true,
      masksPersonalData: true,
      maxToolCalls: 3,
    };
    await createAgent(plan, folder.root, examples);
    assert.deepEqual((await folder.cli("check", "--json")).json, []);
    assert.equal((await folder.cli("test", "--json")).json.passed, 1);
    assert.deepEqual([offers.teams, offersOf(await projectAround(folder.root)).teams], [[], ["support"]]);
    await assert.rejects(createAgent(plan, folder.root, examples), /already has an agent named "main"/);
  });

  it("makes a file's name of what is typed", () => {
    assert.deepEqual(["Order Help!", "../Büro 2", "?!"].map(agentName), ["order-help", "büro-2", ""]);
  });
});
