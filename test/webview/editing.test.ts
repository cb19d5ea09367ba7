import assert from "node:assert/strict";
import { resolve } from "node:path";
import { editWorkflow } from "../../language/edits/edit-workflow.ts";
import { valueAt } from "../../language/json.ts";
import { Project } from "../../language/project/project.ts";
import { STEP_KINDS } from "../../language/steps/registry.ts";
import { applyEdits } from "../../language/yaml/edits.ts";
import { inspect } from "../../server/features/canvas/inspect.ts";
import { graphOf } from "../../server/features/picture.ts";
import { toDiagram } from "../../webview/graph/diagram.ts";
import { connection, deletion } from "../../webview/graph/editing/gestures.ts";
import { layOut } from "../../webview/graph/layout/layout.ts";
import { toSvg } from "../../webview/graph/svg.ts";
import { topologyOf } from "../../webview/graph/layout/topology.ts";

const TEXT = `kind: Workflow
metadata: { name: main }
spec:
  supervisor: { rules: [{ when: iteration_reached, gte: 3 }] }
  steps:
    - { id: a, kind: Template, template: x, title: "<b>&", routes: { default: [b, c], error: c } }
    - { id: b, kind: AutonomousAgent, agent: { steering: Go, tools: [{ builtin: wait }, { mcp: server }] } }
    - { id: c, kind: Template, template: x }
---
kind: Connection
metadata: { name: server }
spec: { type: mcp, url: "http://127.0.0.1:1" }
---
kind: Connection
metadata: { name: shop }
spec: { type: http, url: "http://127.0.0.1:1" }
`;

function canvas(text = TEXT) {
  const project = new Project(resolve("/project"), {});
  const file = project.set(resolve("/project/main.agent.yaml"), text);
  const [document] = file.documents;
  const { picture } = graphOf({ file, project }, "main", 0);
  return {
    picture,
    value: document.value,
    diagram: toDiagram(picture),
    inspect: (subject) => inspect(document, project, subject),
    after: (edits) => canvas(applyEdits(text, editWorkflow(file, document, edits).edits)),
  };
}
const flattened = (fields) => fields.flatMap((field) => [field, ...flattened(field.control.fields ?? [])]);

describe("gestures on the canvas", () => {
  const { picture, diagram, after } = canvas();

  it("cut one of two parallel lines, a failure's line, a tool and the supervisor", () => {
    const ids = ["step:a>step:c>route", "step:a>step:c>failure", "step:b#builtin:wait", "step:#supervisor"];
    const { spec } = after(deletion(picture, diagram, new Set(ids))).value;
    assert.deepEqual(spec.steps[0].routes, { default: ["b"] });
    assert.deepEqual(spec.steps[1].agent.tools, [{ mcp: "server" }]);
    assert.equal(spec.supervisor, undefined);
  });

  it("draw a second line beside the first, and a first one in place of END", () => {
    const shape = (id) => diagram.shapes.find((one) => one.id === `step:${id}`);
    const routes = (step, signal, to) => connection(picture, { step, signal }, shape(to))[0].to;
    assert.deepEqual(routes("a", "error", "b"), ["c", "b"]);
    assert.deepEqual(routes("c", "default", "a"), ["a"]);
  });

  it("move a step and its END without ranking the graph again", () => {
    const rankings = new Map();
    const before = layOut(topologyOf(diagram), rankings);
    const [ranked] = rankings.values();
    const moved = after([{ type: "move", positions: { c: { x: 800, y: 0 } } }]);
    const { boxes } = layOut(topologyOf(moved.diagram), rankings);
    assert.ok([...rankings.values()][0] === ranked);
    assert.deepEqual(boxes.get("step:a"), before.boxes.get("step:a"));
    assert.deepEqual([boxes.get("step:c").x, boxes.get("end:c").x], [800, 878]);
  });

  it("export a title as text", () => {
    assert.match(toSvg({ diagram, layout: layOut(topologyOf(diagram)) }), />&#60;b&#62;&#38;</);
  });
});

describe("the form for a step", () => {
  it("offers only the connections that fit", () => {
    const field = flattened(canvas().inspect("b").fields).find(
      ({ path }) => path.join() === "agent,tools,1,mcp",
    );
    assert.deepEqual(field.control.options, ["server"]);
  });

  it("turns a setting that has two forms into the other", () => {
    const otherForm = (subject, key) =>
      flattened(canvas().inspect(subject).fields).find(({ path }) => path.at(-1) === key).otherForm;
    assert.deepEqual(
      [otherForm("c", "template"), otherForm("b", "approval"), otherForm("b", "steering")],
      [{}, {}, undefined],
    );
  });

  it("can open every group, list and mapping of every kind", () => {
    for (const kind of STEP_KINDS) {
      const added = canvas().after([{ type: "add", kind }]);
      const step = added.value.spec.steps.at(-1).id;
      const closed = added
        .inspect(step)
        .fields.filter(({ isSet, control }) => !isSet && "initial" in control);
      const opened = added.after(
        closed.map(({ path, control }) => ({ type: "set", step, path, value: control.initial })),
      );
      const fields = flattened(opened.inspect(step).fields);
      assert.ok(
        fields.some(({ isSet }) => isSet),
        kind,
      );
      for (const { path, isSet, value, control } of fields) {
        const written = valueAt(opened.value.spec.steps.at(-1), path);
        assert.equal(isSet, written !== undefined);
        if (!("fields" in control)) assert.equal(value, written);
      }
    }
  });
});
