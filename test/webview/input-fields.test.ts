import assert from "node:assert/strict";
import {
  answerText,
  choicesOf,
  inputFields,
  readAnswer,
  withField,
} from "../../client/questions/input-fields.ts";

const field = (schema, required = true) => ({ path: ["x"], schema, required });

describe("asking for a run's input", () => {
  it("asks for plain text, or for each field that the templates read", () => {
    const paths = (names) => inputFields({ inputFields: names }).map(({ path }) => path);
    assert.deepEqual(paths([]), [[]]);
    assert.deepEqual(paths(["city", "days"]), [["city"], ["days"]]);
  });

  it("asks for each field of a schema, nested ones too", () => {
    const address = { properties: { city: {} }, required: ["city"] };
    const input = { type: "object", properties: { id: { type: "integer" }, address }, required: ["id"] };
    assert.deepEqual(
      inputFields({ input, inputFields: [] }).map(({ path, required }) => [path.join("."), required]),
      [
        ["id", true],
        ["address.city", false],
      ],
    );
    assert.deepEqual(withField({ id: 1 }, ["address", "city"], "Oslo"), { id: 1, address: { city: "Oslo" } });
  });

  it("offers the choices of an enum or a boolean", () => {
    assert.deepEqual(choicesOf(field({ enum: ["low", 2] })), ["low", 2]);
    assert.deepEqual(choicesOf(field({ type: ["boolean", "null"] })), [true, false]);
  });

  for (const [schema, value] of [
    [{ type: "string" }, "42"],
    [{ type: "number" }, 1.5],
    [{ type: "array", items: { type: "integer" } }, [1, 2]],
    [{ type: "array" }, ["a, b", "c"]],
    [{ type: "array", items: { type: "object" } }, [{ a: 1 }]],
  ]) {
    it(`reads ${JSON.stringify(value)} back as it offered it`, () => {
      assert.deepEqual(readAnswer(field(schema), answerText(field(schema), value)), { value });
    });
  }

  it("says what to enter instead", () => {
    assert.deepEqual(readAnswer(field({ type: "integer" }), "1.5"), { problem: "Enter a whole number." });
    assert.deepEqual(readAnswer(field({ type: "object" }), "{"), { problem: "Enter JSON." });
    assert.deepEqual(readAnswer(field({}), " "), { problem: "Enter text." });
    assert.deepEqual(readAnswer(field({}, false), ""), {});
  });
});
