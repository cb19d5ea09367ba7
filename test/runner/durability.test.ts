import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { build } from "esbuild";
import { startModelServer } from "../support/model-server.ts";
import { document, kept, modelAt, project, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

/** Parallel branches, a loop by routes, a Map, a supervised tool loop with an approval, and a person's step. */
const STEPS = `
  - { id: left, kind: APICall, http: { connection: shop, url: "/left", method: POST }, routes: { default: meet } }
  - { id: count, kind: Template, template: "{{ steps.count | default: 0 | plus: 1 }}" }
  - { id: round, kind: APICall, http: { connection: shop, url: "/round{{ steps.count }}" } }
  - { id: more, kind: Router, when: steps.count < 2, routes: { true: count, false: meet } }
  - { id: meet, kind: Join }
  - { id: each, kind: Map, map: { over: [a, b], steps: [{ id: item, kind: APICall, http: { connection: shop, url: "/{{ item }}" } }] } }
  - { id: agent, kind: AutonomousAgent, agent: { steering: Help., tools: [{ ref: refund, approval: true }] } }
  - { id: refund, kind: APICall, description: Refunds., http: { connection: shop, url: "/refund{{ n }}", method: POST } }
  - { id: ask, kind: HumanInTheLoop, human: { message: Send? }, routes: { approved: out, rejected: END } }
  - { id: out, kind: Response, response: "{{ steps.meet }} {{ steps.each }} {{ steps.agent }}" }`;
const REST =
  "start: [left, count]\nsupervisor: { rules: [{ when: iteration_reached, gte: 1, then: steer }] }";

describe("a run whose process is killed", () => {
  it("at any entry of its journal resumes to the same output, and repeats no finished call", async function () {
    this.timeout(300_000);
    const model = await kept(
      startModelServer(({ messages }) => {
        const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
        return results.length < 2
          ? { calls: [{ name: "refund", args: { n: results.length } }] }
          : `${results.join()} after ${messages.length} messages`;
      }),
    );
    const shop = await kept(startServer(({ url }) => ({ body: url })));
    const connection = document(
      "Connection",
      "shop",
      `type: http\nurl: ${shop.url}\nheaders: { Authorization: "Bearer \${SENDER:-resumed-process}" }`,
    );
    const folder = project(
      workflow(STEPS, REST) + modelAt(model, "api_key: ${SENDER:-resumed-process}") + connection,
    );
    const runs = await folder.runs();

    // It starts some seventy times, and from the sources each start takes three times as long.
    const outdir = project({}).root;
    await build({
      entryPoints: [join(import.meta.dirname, "killed-run.ts")],
      outdir,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    });

    /** Gives the run's id, and whether the process lived to see it end. */
    async function runUntilKilledAt(entry) {
      const child = fork(join(outdir, "killed-run.mjs"), [folder.root, String(entry)]);
      const [code] = await once(child, "exit");
      return { survived: code === 0, runId: (await runs.list(1))[0].run_id };
    }

    const whole = await runUntilKilledAt(Infinity);
    const { output } = await runs.resume(whole.runId);
    assert.match(output, /round2.*refund1 after 7 messages$/);
    const calls = shop.requests.length + model.requests.length;

    let entry = 1;
    for (; ; entry++) {
      shop.requests.length = model.requests.length = 0;
      const { survived, runId } = await runUntilKilledAt(entry);
      if (survived) break;
      const before = await runs.trace(runId);
      const finished = before.filter(({ type }) => type === "call.finished").length;

      let result = await runs.resume(runId);
      let repeatsAllowed = 0;
      while (result.status === "waiting") {
        repeatsAllowed += Number(result.approvals[0].kind === "repeat");
        result = await runs.decide(result.approvals[0].id, "approved");
      }
      const at = `killed at entry ${entry}, ${before.at(-1).type}`;
      assert.equal(result.output, output, at);
      const resumed = [...shop.requests, ...model.requests].filter(({ headers }) =>
        /resumed/.test(headers.authorization),
      );
      assert.equal(resumed.length, calls - finished, at);
      assert.ok(
        shop.requests.filter(({ method }) => method === "POST").length <= 3 + repeatsAllowed,
        `a write was repeated unasked: ${at}`,
      );
    }
    assert.ok(entry > 60, `only ${entry} entries`);
  });
});
