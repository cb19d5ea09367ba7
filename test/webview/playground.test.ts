import assert from "node:assert/strict";
import { inputForm, readInput } from "../../client/playground/input-form.ts";
import { stepSummary, visitsByStep } from "../../client/playground/step-summary.ts";
import { noUsage } from "../../protocol/run-state.ts";

describe("the playground's form", () => {
  const properties = { days: { type: "integer", default: 2 }, rush: { type: "boolean" }, note: {} };
  const trip = { input: { type: "object", properties, required: ["days"] }, inputFields: [] };

  it("is a message unless the input has fields or choices", () => {
    assert.equal(inputForm({ inputFields: [] }).isMessage, true);
    assert.equal(inputForm({ inputFields: ["city"] }).isMessage, false);
    assert.equal(inputForm({ input: { enum: ["a", "b"] }, inputFields: [] }).isMessage, false);
  });

  it("offers the last input, else the defaults", () => {
    const texts = (last) => inputForm(trip, last).fields.map(({ text }) => text);
    assert.deepEqual(texts(undefined), ["2", "", ""]);
    assert.deepEqual(texts({ days: 5, rush: false }), ["5", "false", ""]);
  });

  it("gives typed values, leaves empty fields out, and names a wrong one", () => {
    assert.deepEqual(readInput(trip, ["3", "false", ""]), { input: { days: 3, rush: false } });
    assert.deepEqual(readInput(trip, ["", "", ""]), { problem: "days: Enter a whole number." });
  });
});

describe("a step's result in the text", () => {
  const visit = (fields) => ({ step: "a", status: "completed", durationMs: 5, usage: noUsage(), ...fields });
  const summary = (visits, isLive = false) => stepSummary(visitsByStep(visits.map(visit)).get("a"), isLive);

  it("does not repeat a result that is the signal", () => {
    assert.doesNotMatch(summary([{ signal: "refund", result: "refund" }]), /refund.*refund/);
  });

  it("is one short line", () => {
    assert.match(
      summary([{ signal: "yes", result: "word\n".repeat(99) }]),
      /^✓ 5 ms → yes · "word\\n.{1,60}…$/,
    );
  });

  it("adds up the items, and shows one that failed", () => {
    const failed = { parent: "each", status: "failed", error: { message: "No\nsuch order." } };
    assert.equal(summary([failed, { parent: "each", result: 1 }]), "✗ 10 ms in 2 visits · No such order.");
  });

  it("does not claim that a step of a stopped run is at work", () => {
    assert.equal(summary([{ status: "running" }], true), "running…");
    assert.equal(summary([{ status: "running" }]), "cut short");
  });
});
