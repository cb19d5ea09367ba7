import assert from "node:assert/strict";
import * as fc from "fast-check";
import { linkLabel, shapeId, toDiagram } from "../../webview/graph/diagram.ts";
import { layOut } from "../../webview/graph/layout/layout.ts";
import { LayoutQueue } from "../../webview/graph/layout/layout-queue.ts";
import { drawLine } from "../../webview/graph/layout/lines.ts";
import { ARROW_KEYS, neighbour } from "../../webview/graph/neighbour.ts";
import { topologyOf } from "../../webview/graph/layout/topology.ts";
import { bringIntoView, fitAll, fitReadably } from "../../webview/graph/viewport.ts";
import { pictureOf } from "./pictures.ts";

function sceneOf(picture) {
  const diagram = toDiagram(picture);
  return { diagram, layout: layOut(topologyOf(diagram)) };
}

function chain(length) {
  const steps = Array.from({ length }, (_, index) => `s${index}`);
  return pictureOf(
    steps,
    steps.map((step, index) => `${step} ${steps[index + 1] ?? "END"}`),
  );
}

describe("a very long graph", () => {
  it("is laid out in one column, deeper than dagre can go at once", () => {
    const boxes = [...sceneOf(chain(5000)).layout.boxes.values()].filter(({ height }) => height === 48);
    assert.equal(boxes.length, 5000);
    assert.ok(
      boxes
        .slice(1)
        .every(({ x, y }, at) => x === boxes[at].x && y > boxes[at].y + 48 && y < boxes[at].y + 150),
    );
  });
});

describe("the graph's diagram", () => {
  it("draws one line for signals that share a target, and another for a failure", () => {
    const { links } = toDiagram(pictureOf(["a", "b"], ["a b yes", "a b no", "a b error failure"]));
    assert.deepEqual(links.map(linkLabel), ["", "yes, no", "error"]);
  });

  it("survives half-typed text: a repeated id and a route to nowhere", () => {
    const { shapes, links } = toDiagram(pictureOf(["a", "a"], ["a revie"]));
    assert.deepEqual(
      shapes.map(({ type }) => type),
      ["step", "start"],
    );
    assert.equal(links.length, 1);
  });

  it("keeps steps apart from markers and from Object's members, whatever they are called", () => {
    const { layout } = sceneOf(pictureOf(["start", "__proto__"], ["start __proto__", "__proto__ END"]));
    assert.equal(layout.boxes.size, 4);
  });
});

describe("the graph's layout", () => {
  it("gives every shape a place of its own and every link a line, for any routes", async () => {
    const steps = ["a", "b", "c", "d", "e", "f"];
    const route = fc
      .tuple(
        fc.constantFrom(...steps),
        fc.constantFrom(...steps, "END"),
        fc.constantFrom("default", "yes", "error"),
        fc.constantFrom("route", "next", "failure", "back"),
      )
      .map((parts) => parts.join(" "));
    await fc.assert(
      fc.property(fc.array(route, { maxLength: 20, size: "max" }), (routes) => {
        const { diagram, layout } = sceneOf(pictureOf(steps, routes));
        const boxes = diagram.shapes.map(({ id }) => layout.boxes.get(id));
        for (const [index, a] of boxes.entries()) {
          for (const b of boxes.slice(index + 1)) {
            const apart =
              a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
            assert.ok(apart);
          }
        }
        for (const { id, source, target } of diagram.links) {
          assert.match(drawLine(layout.lines.get(id), source === target).path, /^M[-\d., CHha]+$/);
        }
      }),
      { numRuns: 300 },
    );
  });

  it("puts a loop's head on top, and leads the route back up to it", () => {
    const { diagram, layout } = sceneOf(
      pictureOf(["draft", "check"], ["check draft again back", "draft check"]),
    );
    const head = layout.boxes.get(shapeId("draft"));
    const { points } = layout.lines.get(diagram.links.find(({ type }) => type === "back").id);
    assert.equal(points[0].y, layout.boxes.get(shapeId("check")).y);
    assert.equal(points.at(-1).y, head.y + head.height);
  });

  it("sets branches in the file's order, and lets no two lines meet a step at one point", () => {
    const branches = ["b", "c", "d", "e", "f"];
    const routes = branches.flatMap((branch) => [`a ${branch}`, `${branch} z`]);
    const { diagram, layout } = sceneOf(pictureOf(["a", ...branches, "z"], routes));
    const left = (step) => layout.boxes.get(shapeId(step)).x;
    assert.deepEqual(
      branches.toSorted((one, other) => left(one) - left(other)),
      branches,
    );
    const arrivals = diagram.links
      .filter(({ to }) => to === "z")
      .map(({ id }) => layout.lines.get(id).points.at(-1).x);
    assert.equal(new Set(arrivals).size, branches.length);
  });

  it("leaves the first step where it was when branches are added", () => {
    const place = (picture) => sceneOf(picture).layout.boxes.get(shapeId("a"));
    assert.deepEqual(
      place(pictureOf(["a", "b", "c", "d"], ["a b", "a c", "a d"])),
      place(pictureOf(["a"], [])),
    );
  });

  it("keeps a step at the position that the file gives it", () => {
    const picture = pictureOf(["a", "b"], ["a b"]);
    picture.nodes[1].position = { x: 500, y: 300 };
    const { layout } = sceneOf(picture);
    assert.partialDeepStrictEqual(layout.boxes.get(shapeId("b")), { x: 500, y: 300 });
    assert.equal([...layout.lines.values()].at(-1).points.at(-1).y, 300);
  });

  it("finds the step in an arrow key's direction", () => {
    const scene = sceneOf(pictureOf(["a", "b", "c", "d"], ["a b", "a c", "b d", "c d"]));
    const sideways = ["ArrowLeft", "ArrowRight"].map((key) => neighbour(scene, "b", ARROW_KEYS[key]));
    assert.deepEqual(sideways.filter(Boolean), ["c"]);
    assert.equal(neighbour(scene, "b", ARROW_KEYS.ArrowDown), "d");
    assert.equal(neighbour(scene, "a", ARROW_KEYS.ArrowUp), undefined);
  });
});

describe("the layout queue", () => {
  function countingQueue() {
    const laidOut = [];
    const queue = new LayoutQueue(async (topology) => {
      laidOut.push(topology);
      return layOut(topology);
    });
    return { laidOut, arrange: (picture) => queue.arrange(toDiagram(picture)) };
  }

  it("lays nothing out for an edit that leaves the topology alone", async () => {
    const { laidOut, arrange } = countingQueue();
    const edited = chain(3);
    edited.nodes[0].summary = "another model";
    await arrange(chain(3));
    assert.equal((await arrange(edited)).diagram.shapes[0].step.summary, "another model");
    assert.equal(laidOut.length, 1);
  });

  it("lays out only the last of the pictures that pile up", async () => {
    const { laidOut, arrange } = countingQueue();
    const scenes = await Promise.all([2, 3, 4].map((length) => arrange(chain(length))));
    assert.deepEqual(scenes.map(Boolean), [false, false, true]);
    assert.equal(laidOut.length, 1);
  });
});

describe("the graph's viewport", () => {
  const pane = { width: 600, height: 500 };

  it("shows a small graph whole, at its natural size", () => {
    assert.equal(fitReadably(sceneOf(chain(3)).layout.bounds, pane).zoom, 1);
  });

  it("centres a wide fan-out, and can fit all of it", () => {
    const bounds = { x: -23_600, y: 0, width: 47_200, height: 300 };
    const { y, zoom } = fitReadably(bounds, pane);
    assert.equal(y + (bounds.height / 2) * zoom, pane.height / 2);
    assert.ok(bounds.width * fitAll(bounds, pane).zoom <= pane.width);
  });

  it("shows the top of a graph that would be too small to read, and can reach its end", () => {
    const { layout } = sceneOf(chain(200));
    const opening = fitReadably(layout.bounds, pane);
    assert.ok(opening.zoom >= 0.6);
    assert.deepEqual(bringIntoView(layout.boxes.get("start"), opening, pane), opening);

    const last = layout.boxes.get(shapeId("s199"));
    const { y, zoom } = bringIntoView(last, opening, pane);
    assert.equal(Math.round(y + (last.y + last.height / 2) * zoom), pane.height / 2);
  });
});
