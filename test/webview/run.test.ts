import assert from "node:assert/strict";
import { repliesOf } from "../../protocol/replies.ts";
import { traceLines } from "../../protocol/trace-text.ts";
import { toDiagram } from "../../webview/graph/diagram.ts";
import { runPath, stepToWatch, wasTaken } from "../../webview/graph/run-path.ts";
import { updateRun } from "../../webview/run/shown-run.ts";
import { rowsOf } from "../../webview/trace/rows.ts";
import { pictureOf } from "./pictures.ts";

const visit = (key) => ({ key, step: key.split("@")[0], at: 0 });
const started = (key) => ({ ...visit(key), type: "step.started", kind: "Agent", from: [], input: "" });
const finished = (key, signal) => ({
  ...visit(key),
  type: "step.finished",
  status: "completed",
  signal,
  duration_ms: 1,
});
const said = (key, text) => ({ ...visit(key), type: "text.delta", text });
const message = (events, more) => ({
  type: "run",
  id: "r1",
  interrupted: false,
  continued: true,
  events,
  ...more,
});
const runOf = (events, more) => updateRun(undefined, message(events, more));
const statuses = (run) => rowsOf(run).map(({ key, status }) => `${key} ${status}`);

describe("a run in the views", () => {
  it("adds to the run that it shows, and starts afresh for another", () => {
    const continued = updateRun(runOf([started("a")]), message([finished("a", "default"), started("b")]));
    assert.deepEqual(statuses(continued), ["a completed", "b running"]);
    assert.deepEqual(
      statuses(updateRun(continued, message([started("c")], { id: "r2", continued: false }))),
      ["c running"],
    );
  });

  it("shows a step as cut short when its run was stopped or interrupted", () => {
    const cancelled = { type: "run.finished", status: "cancelled", output: null, at: 1 };
    assert.deepEqual(statuses(runOf([started("a"), cancelled])), ["a cut-short"]);
    const ended = { ...finished("a"), status: "failed", error: { code: "cancelled", message: "" } };
    assert.deepEqual(statuses(runOf([started("a"), ended, cancelled])), ["a cut-short"]);
    assert.deepEqual(statuses(runOf([started("a")], { interrupted: true })), ["a cut-short"]);
  });

  it("lights the routes taken in any round, and no others", () => {
    const { links } = toDiagram(pictureOf(["a", "b"], ["a a again back", "a b error failure", "a END done"]));
    const run = runOf([started("a@1"), finished("a@1", "again"), started("a@2"), finished("a@2", "done")]);
    assert.deepEqual(
      links.map((link) => wasTaken(link, runPath(run))),
      [true, true, false, true],
    );
  });

  it("watches a step that waits for a person rather than one at work", () => {
    const asked = { ...visit("b"), type: "approval.requested", id: "x", message: "" };
    const run = runOf([started("a"), started("b"), asked]);
    assert.equal(stepToWatch(run, runPath(run)), "b");
  });

  const nested = (key, parent, step, more) => ({ ...started(key), parent, step, ...more });

  it("lights a tool for its own agent alone, and no step for a server's tool of the same name", () => {
    const path = runPath(
      runOf([
        { ...started("a"), kind: "AutonomousAgent" },
        nested("a/1.1/find", "a", "find"),
        nested("a/1.2/reply", "a", "reply", { tool: "mcp:mail" }),
      ]),
    );
    assert.deepEqual([...path.keys()], ["a", "a#find", "a#mcp:mail"]);
  });

  it("keeps a failed item in sight, in the graph and the trace, when later ones complete", () => {
    const item = (index, status) => [
      nested(`each/${index}/x`, "each", "x"),
      { ...finished(`each/${index}/x`), status },
    ];
    const run = runOf([{ ...started("each"), kind: "Map" }, ...item(0, "failed"), ...item(1, "completed")]);
    assert.partialDeepStrictEqual(runPath(run).get("x"), { status: "failed", count: 2 });
    const labels = (opened) => rowsOf(run, opened).map(({ label, depth }) => `${depth} ${label}`);
    assert.deepEqual(labels(new Map()), ["0 each"]);
    assert.deepEqual(labels(new Map([["each", true]])), ["0 each", "1 item 0", "2 x", "1 item 1"]);
  });

  it("counts neither a listing of tools nor a judge's verdict as an agent's turn", () => {
    const call = (request, response) => [
      { ...visit("a"), type: "call.started", request },
      { ...visit("a"), type: "call.finished", response },
    ];
    const { agents } = runOf([
      { ...started("a"), kind: "AutonomousAgent" },
      ...call({ method: "tools/list" }, { text: "no turn" }),
      ...call({ messages: [] }, { text: "One" }),
      ...call({ messages: [], judging: true }, { text: "pass" }),
      ...call({ messages: [] }, { text: "Two" }),
    ]);
    assert.deepEqual(
      agents.of("a").entries.map(({ type, number }) => number ?? type),
      [1, "verdict", 2],
    );
  });

  it("indents nested visits in the text trace", () => {
    const events = [started("a"), nested("a/b", "a", "w/b"), finished("a/b"), finished("a")];
    const { state } = runOf(events);
    const lines = events.flatMap((event) => traceLines("r1", event, state, false));
    assert.deepEqual(
      lines.map((line) => line.split(" (")[0]),
      ["  ✓ a/b", "✓ a"],
    );
  });

  it("shows every reply that is arriving, else the last", () => {
    const replies = (events) => repliesOf(runOf(events).state).map(({ streamed }) => streamed);
    const both = [started("a"), started("b"), said("a", "He"), said("b", "Hi"), said("a", "llo")];
    assert.deepEqual(replies(both), ["Hello", "Hi"]);
    assert.deepEqual(replies([...both, finished("a"), finished("b")]), ["Hi"]);
  });
});
