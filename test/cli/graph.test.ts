import assert from "node:assert/strict";
import { dedent, project, workflow } from "../support/project.ts";

const LOOP = workflow(`
  - { id: end, kind: Template, template: Draft }
  - id: each
    kind: Map
    map: { over: input, steps: [{ id: inner, kind: Template, template: Item }] }
    routes: { default: review, error: END }
  - { id: review, kind: HumanInTheLoop, human: { message: Send }, routes: { approved: agent, rejected: end } }
  - { id: agent, kind: AutonomousAgent, agent: { steering: Go, tools: [{ builtin: wait, approval: true }] } }`);

describe("agentgraph graph", () => {
  it("prints routes, loops, inline steps and tools as Mermaid", async () => {
    const { code, stdout } = await project(LOOP).cli("graph", "main.agent.yaml");
    assert.equal(code, 0);
    assert.equal(
      stdout,
      dedent(`
      flowchart TD
        begin(["START"])
        n1["end<br>Template · Draft"]
        n2["each<br>Map · 1 step for each of input"]
        n2_end(["END"])
        subgraph n2_steps ["each"]
          n3["inner<br>Template · Item"]
          n3_end(["END"])
        end
        n4["review<br>HumanInTheLoop · Send"]
        n5["agent<br>AutonomousAgent · default · 1 tool"]
        n5_end(["END"])
        n6("wait<br>Built-in")
        begin --> n1
        n1 --> n2
        n2 -->|"each"| n3
        n2 --> n4
        n2 -.->|"error"| n2_end
        n3 --> n3_end
        n4 -->|"approved"| n5
        n4 ==>|"rejected"| n1
        n5 --> n5_end
        n5 -.-|"tool, with approval"| n6`),
    );
  });

  it("prints JSON that holds no path of this machine", async () => {
    const folder = project(
      LOOP + workflow("- { id: call, kind: Subflow, subflow: { workflow: main } }", "", "outer"),
    );
    const { json, stdout } = await folder.cli(
      "graph",
      "main.agent.yaml",
      "--workflow",
      "outer",
      "--format",
      "json",
    );
    assert.deepEqual([json.workflow, json.start, json.nodes[0].calls], ["outer", ["call"], "main"]);
    assert.deepEqual(
      json.edges.map(({ from, to }) => [from, to]),
      [["call", "END"]],
    );
    assert.doesNotMatch(stdout, /file:/);
  });

  it("keeps labels as text, and masks a token in one", async () => {
    const steps = `- { id: a, kind: Template, title: 'Say "hi" <b>*now*</b> #1; %%', template: "sk-abcdefghijklmnop" }`;
    const { stdout } = await project(workflow(steps)).cli("graph", "main.agent.yaml");
    const [title] = /n1\["(.*)"\]/.exec(stdout)[1].split("<br>");
    assert.doesNotMatch(title, /["<>*%]/);
    assert.equal(
      title.replaceAll(/#(\d+);/g, (_, code) => String.fromCodePoint(code)),
      'Say "hi" <b>*now*</b> #1; %%',
    );
    assert.match(stdout, /masked/);
    assert.doesNotMatch(stdout, /abcdefgh/);
  });

  it("draws a workflow that has errors and fails, and refuses broken YAML", async () => {
    const folder = project({
      "typo.agent.yaml": workflow("- { id: a, kind: Template, template: x, routes: { default: b } }"),
      "broken.agent.yaml": workflow("- { id: a"),
    });
    const typo = await folder.cli("graph", "typo.agent.yaml");
    assert.deepEqual([typo.code, typo.stdout.split("\n")[0]], [1, "flowchart TD"]);
    assert.match(typo.stderr, /^typo\.agent\.yaml:6:\d+: error: No step is named "b"/);
    const broken = await folder.cli("graph", "broken.agent.yaml");
    assert.deepEqual([broken.code, broken.stdout], [2, ""]);
    assert.match(broken.stderr, /yaml-syntax/);
  });
});
