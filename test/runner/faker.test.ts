import assert from "node:assert/strict";
import { misfit } from "../../language/schema/conformance.ts";
import { choicesOf, schemaAt } from "../../language/schema/walk.ts";
import { faker } from "../../language/steps/faker.ts";
import { project, workflow } from "../support/project.ts";

const app = (settings) => project(workflow(`- { id: it, kind: Faker, faker: ${JSON.stringify(settings)} }`));
const KINDS = choicesOf(schemaAt(faker.schema, ["faker", "fields", "any"]));
const fields = Object.fromEntries(KINDS.map((kind) => [kind, kind]));

describe("Faker", () => {
  it("makes every kind of field, of the type that the checker expects", async () => {
    const { output } = await app({ fields, count: 20 }).run("");
    assert.equal(misfit(faker.resultType({ faker: { fields, count: 20 } }), output), undefined);
    assert.deepEqual(Object.keys(output[19]), KINDS);
    assert.equal(output[19].row_number, 20);
    assert.ok(output.every(({ email }) => /@example\.(?:com|net|org)$/.test(email)));
  });

  it("gives the same rows for a seed, in another process too", async () => {
    const folder = app({ fields, count: 3, seed: "{{ input }}" });
    const { json } = await folder.cli("run", "main.agent.yaml", "--input", "a", "--json");
    assert.notDeepEqual((await folder.run("b")).output, json.output);
    assert.deepEqual((await folder.run("a")).output, json.output);
  });

  it("keeps to choices and ranges", async () => {
    const { output } = await app({
      count: 100,
      fields: { tier: ["gold", null], sum: { min: 1, max: 1.2, decimals: 1 } },
    }).run("");
    assert.deepEqual(new Set(output.map(({ tier }) => tier)), new Set(["gold", null]));
    assert.deepEqual(new Set(output.map(({ sum }) => sum)), new Set([1, 1.1, 1.2]));
  });

  it("gives one row without a count, and refuses a count that is none", async () => {
    assert.deepEqual((await app({ fields: { n: "row_number" } }).run("")).output, { n: 1 });
    const folder = app({ fields, count: "{{ input }}" });
    assert.equal((await folder.run("2")).output.length, 2);
    for (const count of ["many", 1.5, 10_001])
      assert.equal((await folder.run(count)).error.code, "invalid_input");
  });
});
