import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { parse } from "yaml";
import { importerOf } from "../../language/import/importers.ts";
import { CORPUS, imported } from "../support/imported.ts";
import { startModelServer } from "../support/model-server.ts";
import { kept, pathOf, workflow } from "../support/project.ts";
import { startServer } from "../support/servers.ts";

const WRITES = { allowSideEffects: true };

/** `nodes` are `{id: [kind, config]}`, and `edges` are `from>to` or `from.port>to`. */
function graph(nodes, edges, more = {}) {
  const all = Object.entries({ input: ["input"], ...nodes, output: ["output"] });
  const value = {
    schema_version: 2,
    name: "Main",
    nodes: all.map(([id, [kind, config, rest]]) => ({ id, kind, name: id, config, ...rest })),
    edges: edges.split(" ").map((edge) => {
      const [, from, from_port, to] = /^([^.>]+)(?:\.(\w+))?>(.+)$/.exec(edge);
      return { from, from_port, to };
    }),
    ...more,
  };
  return { "main.json": JSON.stringify(value, null, 1) };
}

const say = (template) => ["prompt", { template }];

/** A model that gives its last message back in angle brackets, and passes whatever it judges. */
async function echoing() {
  const model = await kept(
    startModelServer(({ messages }) =>
      messages[0].content.startsWith("You are a judge")
        ? '{"verdict": "pass"}'
        : `<${messages.at(-1).content}>`,
    ),
  );
  return { model, variables: { LLM_URL: model.url, LLM_MODEL: "fake", LLM_API_KEY: "unused-key" } };
}

async function outputs(source, ...inputs) {
  const folder = await imported(source);
  const results = [];
  for (const input of inputs) results.push((await folder.run("main", input)).output);
  return results;
}

const PORTS = { input: ["out"], prompt: ["out"], join: ["out"], condition: ["true", "false"] };

/** Kionga's rules for these kinds, in the plainest way. The nodes come in an order that the edges allow. */
function expectedOf(nodes, edges, input, keyOrder) {
  const done = { input: { port: "out", text: input } };
  for (const [id, [kind]] of Object.entries({ ...nodes, output: ["output"] })) {
    const arrived = edges.filter(({ from, port, to }) => to === id && done[from]?.port === port);
    if (arrived.length === 0) continue;
    const text = arrived.map(({ from }) => done[from].text).join("\n\n");
    if (kind === "join") {
      const keys = keyOrder.filter((key) => arrived.some(({ from }) => from === key));
      const value = Object.fromEntries(keys.map((key) => [key, done[key].value ?? done[key].text]));
      done[id] = { port: "out", value, text: JSON.stringify(value) };
    } else if (kind === "prompt") done[id] = { port: "out", text: `${id}(${text})` };
    else done[id] = { port: String(text.includes("n0")), text };
  }
  return done.output?.text;
}

describe("importing from Kionga", () => {
  it("gives the output that Kionga's rules do, on random graphs", async () => {
    const kinds = fc.array(fc.constantFrom("prompt", "prompt", "condition", "join"), {
      minLength: 2,
      maxLength: 7,
    });
    const picks = fc.array(fc.nat(999), { minLength: 40, maxLength: 40 });
    const property = fc.asyncProperty(kinds, picks, async (chosen, numbers) => {
      const config = (id, kind) =>
        ({ prompt: { template: `${id}({context})` }, condition: { expression: "contains:n0" } })[kind];
      const nodes = Object.fromEntries(
        chosen.map((kind, index) => [`n${index}`, [kind, config(`n${index}`, kind)]]),
      );
      const ids = ["input", ...Object.keys(nodes), "output"];
      const edges = ids.slice(1).flatMap((to, index) =>
        [...new Set([0, 1].map((way) => ids[numbers[index * 4 + way] % (index + 1)]))].map((from, way) => {
          const ports = PORTS[nodes[from]?.[0] ?? "input"];
          return { from, to, port: ports[numbers[index * 4 + 2 + way] % ports.length] };
        }),
      );
      const folder = await imported(
        graph(nodes, edges.map(({ from, port, to }) => `${from}.${port}>${to}`).join(" ")),
      );
      const { status, output } = await folder.run("main", "x");
      const keyOrder = parse(folder.read("main.agent.yaml")).spec.steps.map(({ id }) => id);
      assert.equal(status === "failed" ? undefined : output, expectedOf(nodes, edges, "x", keyOrder));
    });
    await fc.assert(property, { seed: 1, numRuns: 25, endOnFailure: true });
  });

  it("fills placeholders once, and leaves all other braces", async () => {
    const nodes = { a: say("A"), b: say("{{input}} {% x %} {a}{context} {nope} {output}") };
    assert.deepEqual(await outputs(graph(nodes, "input>a a>b b>output"), "{a}"), [
      "{{a}} {% x %} AA {nope} {output}",
    ]);
  });

  it("leaves the braces of a skipped node, and gives a condition's input as its value", async () => {
    const nodes = { c: ["condition", { expression: "contains:y" }], y: say("Y"), end: say("{y} {c}") };
    const source = graph(nodes, "input>c c.true>y y>end c.false>end end>output");
    assert.deepEqual(await outputs(source, "yes", "no"), ["Y yes", "{y} no"]);
  });

  it("joins values in the order of the edges, also where two nodes disagree on it", async () => {
    const nodes = { a: say("A"), b: say("B"), ab: say("{context}"), ba: say("{context}") };
    const source = graph(nodes, "input>a a>ab b>ab b>ba a>ba ab>output ba>output");
    assert.deepEqual(await outputs(source, ""), ["A\n\nB\n\nB\n\nA"]);
  });

  for (const [expression, holds, fails] of [
    ["contains: Fund", "a FUND", "refund"],
    ['contains:"a\\b"', 'say "A\\b"', "a\\b"],
    ["not_contains:{{x}}", "x", "{{X}}"],
    ["equals: Yes", " yes ", "yes!"],
    ["matches: \\d{2}$", "a 12", "a12"],
    ["matches:^[A-Z]:", "A:", "a:"],
    ["matches:\\{{2}|{%", "{{", "{"],
    ["longer_than:2", "   ", "😀😀"],
    ["empty", " ", "[]"],
    ["not_empty", "{}", ""],
  ])
    it(`keeps the meaning of ${expression}`, async () => {
      const nodes = { c: ["condition", { expression }], y: say("yes"), n: say("no") };
      const source = graph(nodes, "input>c c.true>y c.false>n y>output n>output");
      assert.deepEqual(await outputs(source, holds, fails), ["yes", "no"]);
    });

  it("takes a router's first rule, and fails a run that reaches no output", async () => {
    const nodes = {
      r: ["router", { route_1: "contains:a", route_2: "", route_3: "contains:b" }],
      b: say("B"),
    };
    const folder = await imported(graph(nodes, "input>r r.route_1>output r.route_3>b b>output"));
    assert.equal((await folder.run("main", "ab")).output, "ab");
    assert.equal((await folder.run("main", "b")).output, "B");
    assert.equal((await folder.run("main", "c")).error.code, "node_error");
  });

  it("sends requests as Kionga does, and only where writes are allowed", async () => {
    const api = await kept(startServer(() => ({ body: { rows: [{ "a[0]": 7 }] } })));
    const call = (request) => ["api", { connection: "shop", request }];
    const nodes = {
      a: call('{"q": "{input}", "n": 1}'),
      b: call('{"n": {input}}'),
      c: call("find {input}"),
      d: call(""),
      t: ["tool", { tool: "lookup" }],
      x: ["extract", { path: "rows.0.a[0]" }],
      j: ["join", { require: "all" }],
    };
    const source = graph(nodes, "input>a a>b b>c c>d d>t t>x x>j input>j j>output");
    const folder = await imported(source, { SHOP_URL: api.url, LOOKUP_URL: api.url });
    assert.equal((await folder.run("main", "5")).error.code, "side_effects_not_approved");
    assert.deepEqual(JSON.parse((await folder.run("main", "5", WRITES)).output), { x: 7, input: "5" });
    assert.deepEqual(
      api.requests.map(({ body }) => JSON.parse(body)),
      [{ q: "5", n: 1 }, { n: 5 }, { input: "find 5" }, { input: "5" }, { input: '{"rows":[{"a[0]":7}]}' }],
    );
  });

  it("sends a failure's code and message through the error port", async () => {
    const api = await kept(startServer(() => ({ status: 403, body: "no" })));
    const source = graph(
      { a: ["api", { connection: "shop" }], p: say("{a}|{context}") },
      "input>a a>output a.error>p p>output",
    );
    const { output } = await (await imported(source, { SHOP_URL: api.url })).run("main", "hi", WRITES);
    assert.match(output, /^(resource_denied: .+)\|\1$/s);
  });

  it("gives history only to the model right after a memory node", async () => {
    const { model, variables } = await echoing();
    const nodes = {
      m: ["memory", { turns: "2" }],
      a: ["model", { system: "S{context}" }],
      b: ["model", { model: "" }],
    };
    const folder = await imported(graph(nodes, "input>m m>a a>b b>output"), variables);
    for (const input of ["1", "2", "3"]) await folder.run("main", input, { session: "s" });
    const said = model.requests.slice(-2).map(({ json }) => json.messages.map(({ content }) => content));
    assert.deepEqual(said, [["S", "2", "<<2>>", "3"], ["<3>"]]);
  });

  it("passes the input on through an approval", async () => {
    const nodes = { ask: ["approval", { message: "Send {context}?" }], no: say("Not {ask}") };
    const folder = await imported(graph(nodes, "input>ask ask>output ask.rejected>no no>output"));
    const [approval] = (await folder.run("main", "it")).approvals;
    assert.equal(approval.message, "Send it?");
    assert.equal((await (await folder.runs()).decide(approval.id, "rejected")).output, "Not it");
  });

  it("maps and loops over a placeholder that fails until it is replaced", async () => {
    const nodes = {
      m: ["map", { subflow: "v1" }],
      l: ["loop", { subflow: "v1", until: "contains:?", max_iterations: "2" }],
    };
    const folder = await imported(graph(nodes, "input>m m>l l>output l.exhausted>output"));
    assert.match((await folder.run("main", "a")).error.message, /Replace the placeholder/);
    folder.write(
      "v1.agent.yaml",
      workflow('- { id: s, kind: Template, template: "{{ input }}!" }', "input: { type: string }", "v1"),
    );
    for (const [input, items] of [
      [" a\n\nb", ["a!", "b!"]],
      ['[1, {"a": 2}]', ["1!", '{"a":2}!']],
      ['{\n"a": 1}', ['{"a":1}!']],
    ])
      assert.equal((await folder.run("main", input)).output, `${JSON.stringify(items)}!!`);
  });

  it("keeps positions, groups and limits, and reports what it does not know", async () => {
    const nodes = { p: ["prompt", { template: "x", colour: "red" }, { x: 3, y: 4, group: "Intake" }] };
    const folder = await imported(
      graph(nodes, "input>p p>output", { settings: { max_steps: 9, max_tokens: 0 } }),
    );
    const { metadata, spec } = parse(folder.read("main.agent.yaml"));
    assert.deepEqual([metadata.layout, spec.steps[1].group], [{ p: { x: 3, y: 4 } }, "Intake"]);
    assert.deepEqual(spec.limits, { max_steps: 9, timeout_seconds: 60, max_tokens: 50_000 });
    assert.match(
      folder.report,
      /^1 todo: .* only the operator may run .*\n16 dropped: `colour`.*\n\d+ changed: `max_tokens`/,
    );
  });

  it("refuses wiring that Kionga would, with its line", async () => {
    for (const [source, cause] of [
      [graph({ a: say("x"), b: say("y") }, "input>a a>b b>a b>output"), /main.json:\d+: .*cycle/],
      [graph({}, "input>nowhere"), /names no node/],
      [graph({}, "input.true>output"), /no such output port/],
      [graph({ a: ["magic"] }, "input>output"), /"kind" of "a"/],
      [graph({}, "input>output", { schema_version: 3 }), /1 or 2/],
      [{ "main.json": graph({}, "input>output")["main.json"].slice(0, -9) }, /main.json:\d+/],
    ])
      await assert.rejects(imported(source), cause);
  });

  it("leaves other graphs alone", () => {
    const other = { name: "x", nodes: [{ id: "a", kind: "input" }], edges: [{ source: "a", target: "b" }] };
    assert.equal(importerOf("x.json", JSON.stringify(other)), undefined);
  });
});

(existsSync(CORPUS) ? describe : describe.skip)("Kionga's own graphs (skipped where they are absent)", () => {
  it("run along their paths, and pass their cases", async () => {
    const { variables } = await echoing();
    const api = await kept(startServer(({ body }) => ({ body: { got: JSON.parse(body) } })));
    const folder = await imported(`${CORPUS}kionga`, {
      ...variables,
      API_LOOKUP_API_URL: api.url,
      TOOL_AGENT_TOOL_URL: api.url,
    });
    folder.write("datasets/dataset-grounded-load/load.txt", "Doors open at nine.");
    folder.write("knowledge/rag-assistant-retrieve/hours.md", "Doors open at nine.");
    for (const name of ["multi-agent-handoff-refunds", "multi-agent-handoff-billing"])
      folder.write(
        `${name}.agent.yaml`,
        workflow(`- { id: s, kind: Response, response: ${name} }`, "", name),
      );
    for (const [name, input, path, output] of [
      ["api-lookup", 'a "b"', "api prompt model output", '{"got":{"query":"a \\"b\\""}}'],
      ["tool-agent", "x", "tool prompt model output", '{"got":{"input":"x"}}'],
      ["customer-support", "A Refund!", "memory route:true refund model output", "A Refund!>"],
      ["customer-support", "Hi", "memory route:false general model output", "Hi>"],
      ["dataset-grounded", "When?", "load prompt model output", "at nine."],
      ["rag-assistant", "doors", "retrieve prompt model output", "at nine."],
      ["multi-agent-handoff", "invoice refund", "route:route_1 refunds output", "-refunds"],
      ["multi-agent-handoff", "invoice", "route:route_2 billing output", "-billing"],
      ["multi-agent-handoff", "Hi", "route general output", "<Hi>"],
      ["hash-fixture-ignored-by-the-hash", "x", "prompt output", "à x & <tag>\n\tfin\u2028"],
      [
        "support-triage-saved-before-schema-version-2",
        "Hi",
        "memory-1 condition-1:pass prompt-1 model-1 output was_answered:true the_answer",
        ": Hi>",
      ],
    ]) {
      const result = await folder.run(name, input, WRITES);
      const steps = result.steps.filter(({ id }) => id !== "input" && !id.includes("/"));
      assert.equal(pathOf({ steps }), path);
      assert.ok(result.output.includes(output), result.output);
    }
    const { json } = await folder.cli("test", "--json");
    assert.deepEqual([json.passed, json.failed], [3, 0]);
  });
});
