/** Graphs that are wide, deep or long, and values that are large. */
import { template, times, type Work, workflow } from "./project.ts";
import { each, read, resources, script } from "./steps.ts";

const size = template("{{ previous.size }}");

function wide(name: string, width: number, branch: object): Work {
  return {
    name: `Fan-out of # ${name} steps, and a Join`,
    size: width,
    async run(project, count) {
      project.write("shop.sql", "CREATE TABLE rates (rate);");
      const ids = times(count, (index) => `b${index}`);
      const branches = ids.map((id) => ({ ...branch, id, routes: { default: "join" } }));
      const steps = [
        template(1, { routes: { default: ids } }),
        ...branches,
        { id: "join", kind: "Join" },
        size,
      ];
      await project.expect(count, workflow(steps) + resources(project));
    },
  };
}

/** Rows of 100 characters, as JSON. */
export function rowsOf(megabytes: number): { n: number; note: string }[] {
  return times(megabytes * 10_000, (n) => ({ n, note: "word ".repeat(16) }));
}

function large(name: string, steps: object[], outputOf = (rows: number): number => rows): Work {
  return {
    name: `# MB ${name}`,
    size: 10,
    async run(project, megabytes) {
      const rows = rowsOf(megabytes);
      project.write("rows.json", JSON.stringify(rows));
      await project.expect(
        outputOf(rows.length),
        workflow([read("rows.json"), ...steps]) + resources(project),
      );
    },
  };
}

const hundred = times(100, (index) => index);
const passOn = template("{{ previous }}");
const ends = { routes: { default: "end", exhausted: "end" } };
const guards = [{ deny: "secret", pii: ["email", "phone"] }];

export const SHAPES: Work[] = [
  wide("Template", 5000, passOn),
  wide("Subflow", 5000, { kind: "Subflow", subflow: { workflow: "add" } }),
  wide("Agent", 1000, { kind: "Agent", agent: {} }),
  wide("Python", 100, script("python", "return 1")),
  wide("SQL", 100, { kind: "SQL", sql: { connection: "shop", query: "SELECT * FROM rates" } }),
  {
    name: "Maps nested # deep, for 200 items",
    size: 20,
    async run(project, depth) {
      let inner = template("{{ item }}", { id: "leaf" });
      for (let level = 0; level < depth; level++)
        inner = { ...each([inner], { over: [1] }), id: `m${level}` };
      await project.expect(200, workflow([each([inner], { over: times(200, Number) }), size]));
    },
  },
  {
    name: "A route back, # rounds",
    size: 20_000,
    run: (project, rounds) =>
      project.expect(
        rounds,
        workflow([
          template("{{ previous | plus: 1 }}"),
          { kind: "Router", when: `previous < ${rounds}`, routes: { true: "s0", false: "END" } },
        ]),
        "--input",
        "0",
      ),
  },
  {
    name: "An agent with # tool turns",
    size: 500,
    run(project, turns) {
      const agent = {
        steering: "Work.",
        prompt: "Turns: {{ input }}",
        max_iterations: 1000,
        tools: [{ ref: "s1" }],
      };
      const steps = [
        { kind: "AutonomousAgent", agent },
        template("word ".repeat(40), { description: "Looks." }),
      ];
      return project.expect(String(turns), workflow(steps) + resources(project), "--input", String(turns));
    },
  },
  large("along a chain of 100", [...times(100, () => passOn), size]),
  large("as text along a chain of 100", [
    template(" {{ previous }}"),
    ...times(100, () => passOn),
    template("{{ steps.s0.size }}"),
  ]),
  large("round a Loop 100 times", [
    {
      kind: "Loop",
      loop: { until: "false", max_iterations: 100, steps: [{ ...passOn, id: "round" }] },
      ...ends,
    },
    { ...size, id: "end" },
  ]),
  large("seen by 100 items of a Map", [
    each([template("{{ steps.s0 }}"), size], { over: hundred }),
    template("{{ previous.last }}"),
  ]),
  large("through JavaScript and Python", [
    script("javascript", "return previous"),
    script("python", "return previous"),
    size,
  ]),
  large("through APICall", [
    { kind: "APICall", http: { connection: "echo", url: "/echo", body: "{{ previous }}" } },
    size,
  ]),
  large("through Guardrails, Validator and Extract", [
    { kind: "Guardrails", guardrails: guards, routes: { pass: "s2", fail: "END" } },
    {
      kind: "Validator",
      validate: { schema: { items: { required: ["n"] } } },
      routes: { pass: "s3", fail: "END" },
    },
    { kind: "Extract", extract: { path: "[*].n" } },
    size,
  ]),
  large("written and read as CSV", [
    { kind: "FileWrite", file: { path: "a.csv", content: "{{ previous }}" } },
    read("a.csv"),
    size,
  ]),
  {
    name: "# MB through ReadAttachment",
    size: 10,
    run(project, megabytes) {
      project.write("a.txt", "a".repeat(megabytes * 1e6));
      const steps = [{ kind: "ReadAttachment", attachment: { name: "a.txt" } }, size];
      return project.expect(megabytes * 1e6, workflow(steps), "--attach", "a.txt");
    },
  },
  {
    name: "SQL that gives # rows",
    size: 100_000,
    run(project, rows) {
      project.write("shop.sql", "");
      const query = `WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT ${rows}) SELECT n FROM up`;
      const step = { kind: "SQL", sql: { connection: "shop", query, max_rows: rows } };
      return project.expect(rows, workflow([step, size]) + resources(project));
    },
  },
];
