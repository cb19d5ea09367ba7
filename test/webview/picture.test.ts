import assert from "node:assert/strict";
import { resolve } from "node:path";
import { Project } from "../../language/project/project.ts";
import { outlineOf } from "../../server/features/outline.ts";
import { graphOf } from "../../server/features/picture.ts";
import { toDiagram } from "../../webview/graph/diagram.ts";
import { layOut } from "../../webview/graph/layout/layout.ts";
import { topologyOf } from "../../webview/graph/layout/topology.ts";

const TEXT = `kind: Workflow
metadata: { name: main }
spec:
  supervisor: { rules: [{ when: iteration_reached, gte: 3 }] }
  steps:
    - { id: why, kind: Note, note: Because. }
    - id: first
      kind: AutonomousAgent
      agent:
        steering: Help {{ customer }}.
        tools: [{ ref: refund, approval: { when: amount > 5 } }, { workflow: pager }]
    - id: each
      kind: Map
      map:
        steps:
          - id: second
            kind: AutonomousAgent
            agent: { steering: "{{ item }} {{ tone }}", tools: [{ ref: refund }] }
          - { id: post, kind: APICall, http: { url: "https://a.example/{{ index }}", method: POST } }
    - { id: refund, kind: Template, description: Refunds., template: "{{ amount }}" }
---
kind: Workflow
metadata: { name: pager, description: Pages. }
spec:
  steps:
    - { id: page, kind: APICall, http: { url: "https://a.example/", method: POST } }
`;

function opened(text = TEXT) {
  const project = new Project(resolve("/project"), {});
  return { project, file: project.set(resolve("/project/main.agent.yaml"), text) };
}
const graph = (text) => graphOf(opened(text), "main", 0);
const topology = (text) => topologyOf(toDiagram(graph(text).picture));

describe("a workflow with tools, inline steps and a callee", () => {
  it("has only the steps of the flow on its routes", () => {
    assert.deepEqual(
      graph(TEXT).picture.edges.map(({ from, to }) => `${from} ${to}`),
      ["first each", "each END", "second post", "post END"],
    );
  });

  it("has inline steps inside their frame, tools right of their agent, and nothing on top of anything", () => {
    const { boxes, frames, lines } = layOut(topology(TEXT));
    const frame = frames.get("step:each");
    const meet = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    assert.deepEqual(
      [...boxes]
        .filter(([, box]) => meet(box, frame))
        .map(([id]) => id)
        .sort(),
      ["each:each", "step:each", "step:post", "step:second", "step:second#refund"],
    );
    for (const box of boxes.values())
      assert.equal([...boxes.values()].filter((other) => meet(box, other)).length, 1);
    assert.ok(boxes.get("step:refund").x > boxes.get("step:first").x + boxes.get("step:first").width);
    assert.equal(lines.size, topology(TEXT).lines.length);
  });

  it("keeps its tools in place while their agent has an error", () => {
    assert.deepEqual(topology(TEXT.replace("steering: Help", "steerin: Help")), topology(TEXT));
  });

  it("puts a problem on the innermost node", () => {
    const broken = TEXT.replace("workflow: pager", "workflow: pagr")
      .replace("index", "index | nope")
      .replace("gte", "gt");
    const steps = new Set(graph(broken).problems.map(({ step }) => step));
    assert.deepEqual(steps, new Set(["#supervisor", "first#workflow:pagr", "post"]));
  });

  it("asks for no argument or item as input, and counts every write that a run can reach", () => {
    const [{ inputFields, writes }] = outlineOf(opened()).workflows;
    assert.deepEqual(
      { inputFields, writes },
      { inputFields: ["customer", "tone"], writes: ["post", "pager/page"] },
    );
  });
});
