import assert from "node:assert/strict";
import { formFields, readForm } from "../../client/questions/forms.ts";

describe("a question's form", () => {
  const call = {
    form: { type: "object", properties: { amount: {}, ids: {}, auth: {} } },
    values: { amount: 80, ids: [1], auth: { token: "[masked]", user: "ada" } },
  };

  it("sends only the arguments that were changed, as the types that they had", () => {
    assert.deepEqual(readForm(call, {}), { values: undefined });
    assert.deepEqual(readForm(call, { 0: "60", 1: "1, 2" }), { values: { amount: 60, ids: [1, 2] } });
  });

  it("never sends a mask in place of what it hides", () => {
    assert.match(readForm(call, { 2: '{"token":"[masked]","user":"bob"}' }).problem, /^auth: Replace/);
  });

  it("offers defaults and choices, and asks for what is required", () => {
    const properties = { days: { type: "integer", default: 3 }, urgent: { type: "boolean" }, note: {} };
    const question = { form: { properties, required: ["days", "urgent"] } };
    assert.partialDeepStrictEqual(formFields(question), [{ text: "3" }, { choices: ["true", "false"] }, {}]);
    assert.deepEqual(readForm(question, {}), { problem: "urgent: Choose one." });
    assert.deepEqual(readForm(question, { 1: "false" }), { values: { urgent: false } });
  });
});
