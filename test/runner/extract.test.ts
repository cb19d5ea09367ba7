import assert from "node:assert/strict";
import { pathOf, project, workflow } from "../support/project.ts";

const extract = (settings, input, more = "") =>
  project(workflow(`- { id: it, kind: Extract, extract: ${JSON.stringify(settings)}, ${more} }`)).run(input);

const ORDERS = { orders: [{ id: 1, note: null }, { id: 2 }, {}], "a.b": false };

describe("Extract", () => {
  for (const [settings, input, expected] of [
    [{ path: "orders[1].id" }, ORDERS, 2],
    [{ path: "$.orders.0.id" }, JSON.stringify(ORDERS), 1],
    [{ path: "orders[-2]" }, ORDERS, { id: 2 }],
    [{ path: "orders[*].id" }, ORDERS, [1, 2, null]],
    [{ path: '["a.b"]', default: true }, ORDERS, false],
    [{ path: "orders[0].note", default: "none" }, ORDERS, null],
    [{ path: "orders.length", default: "{{ input.orders | size }}!" }, ORDERS, "3!"],
    [{ path: "constructor", default: 0 }, ORDERS, 0],
    [{ path: "id" }, 'Here it is:\n```json\n{"id": 7}\n```', 7],
    [{ from: "{{ input.orders }}", path: "[0].id" }, ORDERS, 1],
    [{ pattern: "\\d+" }, "😀 12 and 34", "12"],
    [{ pattern: "#(\\d+)", all: true }, "#1 #2", ["1", "2"]],
    [{ pattern: "x", all: true }, "none", []],
    [{ pattern: "(\\d)-(\\d)" }, "1-2", ["1", "2"]],
    [{ pattern: "(?P<sum>\\d+)(?P<unit> kg)?" }, "12", { sum: "12", unit: null }],
    [{ pattern: "(a+)+$", default: "linear" }, `${"a".repeat(50)}!`, "linear"],
  ]) {
    it(JSON.stringify(settings), async () => {
      const { status, output } = await extract(settings, input);
      assert.deepEqual([status, output], ["completed", expected]);
    });
  }

  it("fails on what is missing, by a route of its own", async () => {
    assert.match((await extract({ path: "orders[5]" }, ORDERS)).error.message, /has no "orders\[5\]"/);
    assert.match((await extract({ path: "a" }, "prose")).error.message, /holds no JSON/);
    assert.equal(
      pathOf(await extract({ pattern: "x" }, "y", "routes: { parse_error: END }")),
      "it!:parse_error",
    );
  });
});
