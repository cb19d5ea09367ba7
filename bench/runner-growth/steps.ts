/** Each kind of step, for every item of a Map. */
import type { Json } from "../../language/json.ts";
import { document, type Project, template, times, type Work, workflow } from "./project.ts";

export function resources({ url }: Project): string {
  return [
    document("AgentModel", "default", { provider: "openai", model: "instant", api_base: url }),
    document("Connection", "tools", { type: "mcp", url: `${url}/mcp?tools=1` }),
    document("Connection", "echo", { type: "http", url }),
    document("Connection", "remote", { type: "a2a", url }),
    document("Connection", "web", { type: "search", provider: "searxng", url }),
    document("Connection", "shop", { type: "sql", file: "shop.sql" }),
    document("ModelDefinition", "rows", {
      fields: [
        { name: "n", type: "integer", primary_key: true },
        { name: "state", type: "string", default: "open" },
      ],
    }),
    workflow([template("{{ input | plus: 1 }}")], "add"),
  ].join("");
}

export const read = (path: string): object => ({ kind: "FileRead", file: { path } });
export const script = (language: string, code: string): object => ({
  kind: "Functional",
  script: { language, code },
});

export function each(steps: object[], more = {}): object {
  return { kind: "Map", map: { steps: steps.map((step, at) => ({ id: `in${at}`, ...step })), ...more } };
}

function mapped(name: string, size: number, steps: object[], outputOf: (item: number) => Json): Work {
  return {
    name: `${name}, # items`,
    size,
    async run(project, count) {
      project.write("items.json", JSON.stringify(times(count, (index) => index)));
      project.write("shop.sql", "CREATE TABLE rates (rate); INSERT INTO rates VALUES (2);");
      const all = [read("items.json"), each(steps)];
      await project.expect(times(count, outputOf), workflow(all) + resources(project));
    },
  };
}

const next = (item: number): number => item + 1;
const passing = { routes: { pass: "END", fail: "END" } };
const loop = { until: "previous > item", steps: [template("{{ previous | plus: 1 }}", { id: "round" })] };

export const STEPS: Work[] = [
  mapped(
    "Template, Router, Note and Response",
    5000,
    [
      template("{{ item | plus: 1 }}"),
      { kind: "Router", when: "previous > item", routes: { true: "in2", false: "END" } },
      { kind: "Note", note: "Hands on", routes: { default: "in3" } },
      { kind: "Response", response: "{{ previous }}" },
    ],
    next,
  ),
  mapped("Subflow", 5000, [{ kind: "Subflow", subflow: { workflow: "add" } }], next),
  mapped("Loop", 5000, [{ kind: "Loop", loop, routes: { default: "END", exhausted: "END" } }], next),
  mapped(
    "Validator",
    5000,
    [{ kind: "Validator", validate: { schema: { minimum: 0 } }, ...passing }],
    Number,
  ),
  mapped(
    "Guardrails",
    5000,
    [
      template("Ask a{{ item }}@example.com"),
      { kind: "Guardrails", guardrails: [{ deny: "@.*", pii: ["phone"], action: "mask" }], ...passing },
    ],
    (item) => `Ask a${item}[masked]`,
  ),
  mapped("Extract", 5000, [{ kind: "Extract", extract: { pattern: String.raw`\d+` } }], String),
  mapped("Faker", 2000, [{ kind: "Faker", faker: { fields: { tier: ["gold"] } } }], () => ({ tier: "gold" })),
  mapped("JavaScript", 1000, [script("javascript", "return item + 1")], next),
  mapped("TypeScript", 500, [script("typescript", "return (item as number) + 1")], next),
  mapped("Python", 1000, [script("python", "return item + 1")], next),
  mapped("Agent", 500, [{ kind: "Agent", agent: { prompt: "{{ item }}" } }], () => "1"),
  mapped(
    "APICall",
    500,
    [{ kind: "APICall", http: { connection: "echo", url: "/echo", body: ["{{ item }}"] } }],
    (n) => [n],
  ),
  mapped(
    "MCP",
    200,
    [{ kind: "MCP", mcp: { connection: "tools", tool: "echo0", arguments: { n: "{{ item }}" } } }],
    (n) => ({ n }),
  ),
  mapped(
    "A2A",
    200,
    [{ kind: "A2A", a2a: { connection: "remote", message: "#{{ item }}" } }],
    (n) => `#${n}`,
  ),
  mapped(
    "WebSearch",
    500,
    [
      { kind: "WebSearch", search: { connection: "web", query: "{{ item }}" } },
      template("{{ previous[0].title }}"),
    ],
    String,
  ),
  mapped(
    "SQL",
    1000,
    [{ kind: "SQL", sql: { connection: "shop", query: "SELECT rate * {{ item }} AS n FROM rates" } }],
    (item) => [{ n: item * 2 }],
  ),
  mapped("KV", 2000, [{ kind: "KV", kv: { operation: "increment", key: "k{{ item }}" } }], () => 1),
  mapped(
    "ModelOp",
    2000,
    [{ kind: "ModelOp", record: { model: "rows", operation: "create", payload: { n: "{{ item }}" } } }],
    (n) => ({ n, state: "open" }),
  ),
  mapped(
    "FileWrite and FileRead",
    300,
    [
      { kind: "FileWrite", file: { path: "out/{{ item }}.txt", content: "{{ item }}" } },
      read("out/{{ item }}.txt"),
    ],
    String,
  ),
  mapped(
    "FileWrite, appending to one CSV",
    500,
    [
      {
        kind: "FileWrite",
        file: { path: "out.csv", mode: "append", content: { n: "{{ item }}", note: "x" } },
      },
      template("{{ previous.path }}"),
    ],
    () => "out.csv",
  ),
];
