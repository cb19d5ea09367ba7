/** Projects that are large in one way each. All have the same first and last step, where the editor is put to work. */

export const MAIN_FILE = "flow.agent.yaml";

interface Content {
  /** They stand between the first step and the last, which they all lead to. */
  steps?: string;
  /** More keys of the workflow's `spec`. */
  spec?: string;
  /** More documents of the same file. */
  documents?: string;
  files?: Record<string, string>;
  /** How many problems the main file has, beside the one in its last step. */
  problems?: number;
}

export interface Shape {
  /** What `size` counts. */
  name: string;
  /** Large for a real project. It is also measured at ten times this. */
  size: number;
  content(size: number): Content;
}

function times(count: number, piece: (n: number) => string, separator = ""): string {
  return Array.from({ length: count }, (_, n) => piece(n)).join(separator);
}

function step(id: string, settings: string, routes?: string): string {
  return `  - { id: ${id}, ${settings}${routes ? `, routes: { ${routes} }` : ""} }\n`;
}

function template(id: string, text: string, routes?: string): string {
  return step(id, `kind: Template, template: "${text}"`, routes);
}

function router(id: string, yes: string, no: string): string {
  return step(id, "kind: Router, when: steps.first == 1", `true: ${yes}, false: ${no}`);
}

function call(callee: string): string {
  return step(`call_${callee}`, `kind: Subflow, subflow: { workflow: ${callee} }`);
}

function workflow(name: string, steps: string): string {
  return `kind: Workflow\nmetadata: { name: ${name} }\nspec:\n  steps:\n${steps}`;
}

function model(name: string): string {
  return `kind: AgentModel\nmetadata: { name: ${name} }\nspec: { provider: mock }\n`;
}

function filesOf(count: number, file: (n: number) => [string, string]): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));
}

const before = (prefix: string, n: number): string => (n === 0 ? "first" : `${prefix}${n - 1}`);
const after = (prefix: string, n: number, size: number): string =>
  n + 1 < size ? `${prefix}${n + 1}` : "last";
const ids = (prefix: string, size: number): string => `[${times(size, (n) => prefix + n, ", ")}]`;

function agentWithTools(count: number): string {
  const tools = times(count, (n) => `{ ref: t${n} }`, ", ");
  return step("agent", `kind: AutonomousAgent, agent: { steering: Help, tools: [${tools}] }`);
}

function nestedMaps(depth: number): string {
  const reads = times(20, (n) => `{ id: s${depth}_${n}, kind: Template, template: "{{ steps.first }}" }, `);
  const inner = depth > 1 ? nestedMaps(depth - 1) : "";
  return `{ id: map${depth}, kind: Map, map: { over: input, steps: [${reads}${inner}] } }`;
}

export const SHAPES: Shape[] = [
  {
    name: "steps in a chain",
    size: 500,
    content: (size) => ({
      steps: times(size, (n) => template(`s${n}`, `{{ steps.${before("s", n)} }} {{ steps.first }}`)),
    }),
  },
  {
    name: "branches into a Join",
    size: 300,
    content: (size) => ({
      steps:
        template("fork", "x", `default: ${ids("s", size)}`) +
        times(size, (n) => template(`s${n}`, "{{ steps.first }}", "default: all")) +
        step("all", "kind: Join, join: { require: all }") +
        template(
          "sum",
          times(size, (n) => `{{ steps.s${n} }}`),
        ),
    }),
  },
  {
    name: "cases of a Router",
    size: 300,
    content: (size) => ({
      steps:
        step(
          "pick",
          `kind: Router, cases: [${times(size, (n) => `{ when: steps.first == ${n}, then: c${n} }`, ", ")}]`,
          `${times(size, (n) => `c${n}: s${n}, `)}default: last`,
        ) +
        times(size, (n) => step(`s${n}`, "kind: Template, template: x, output_key: reply", "default: last")),
    }),
  },
  {
    name: "forks that meet and write one name",
    size: 100,
    content: (size) => ({
      steps: times(
        size,
        (n) =>
          template(`fork${n}`, "x", `default: [a${n}, b${n}]`) +
          times(2, (side) =>
            step(`${"ab"[side]}${n}`, "kind: Template, template: x, output_key: reply", `default: all${n}`),
          ) +
          step(`all${n}`, "kind: Join, join: { require: all }"),
      ),
      problems: size,
    }),
  },
  {
    name: "loops in a row",
    size: 200,
    content: (size) => ({
      steps: times(
        size,
        (n) =>
          template(`s${n}`, `{{ steps.${before("s", n)} }}`) + router(`r${n}`, after("s", n, size), `s${n}`),
      ),
    }),
  },
  {
    name: "loops inside one another",
    size: 10,
    content: (size) => ({
      steps:
        times(size * 10, (n) => template(`s${n}`, `{{ steps.${before("s", n)} }}`)) +
        times(size, (n) => router(`r${n}`, after("r", n, size), `s${(size - 1 - n) * 10}`)),
    }),
  },
  {
    name: "Maps in a row",
    size: 200,
    content: (size) => ({
      steps: times(size, (n) =>
        step(
          `m${n}`,
          `kind: Map, map: { over: input, steps: [{ id: s${n}, kind: Template, template: "{{ steps.${before("m", n)} }}" }] }`,
        ),
      ),
    }),
  },
  { name: "Maps inside one another", size: 3, content: (size) => ({ steps: `  - ${nestedMaps(size)}\n` }) },
  {
    name: "tools of an agent, each with a Note",
    size: 200,
    content: (size) => ({
      steps:
        agentWithTools(size) +
        times(
          size,
          (n) =>
            step(`note${n}`, "kind: Note, note: A tool") +
            step(
              `t${n}`,
              `kind: Template, description: Looks up, template: "{{ key${n} }} {{ steps.first }}"`,
            ),
        ),
    }),
  },
  {
    name: "values in a prompt",
    size: 1000,
    content: (size) => ({
      steps: `  - id: ask\n    agent:\n      prompt: |\n${times(size, (n) => `        Line ${n} is {{ steps.first | upcase }}.\n`)}`,
    }),
  },
  {
    name: "fields of the input",
    size: 300,
    content: (size) => ({
      spec: `  input:\n    type: object\n    properties:\n${times(size, (n) => `      field${n}: { type: string }\n`)}`,
      steps: times(size, (n) => template(`s${n}`, `{{ field${n} }} {{ input.field${n} }}`)),
    }),
  },
  {
    name: "misspelt names and repeated ids",
    size: 300,
    content: (size) => ({
      steps: times(
        size,
        (n) => template(`review${n}`, `{{ steps.reveiw${n} }}`) + step("copy", "kind: Template, template: x"),
      ),
      problems: size * 2 - 1,
    }),
  },
  {
    name: "names that may be unset",
    size: 150,
    content: (size) => ({
      steps: times(
        size,
        (n) =>
          router(`r${n}`, `a${n}`, `b${n}`) +
          template(`a${n}`, "x", `default: b${n}`) +
          template(`b${n}`, `{{ steps.a${n} }}`),
      ),
      problems: size,
    }),
  },
  {
    name: "models in the file, each misspelt",
    size: 200,
    content: (size) => ({
      steps: times(size, (n) => step(`s${n}`, `agent: { model: modle${n} }`)),
      documents: times(size, (n) => `---\n${model(`model${n}`)}`),
      problems: size,
    }),
  },
  {
    name: "files that call one another",
    size: 200,
    content: (size) => ({
      steps: call("flow0"),
      // The even ones call `hub`, which calls the odd ones.
      documents: `---\n${workflow(
        "hub",
        times(size / 2, (n) => call(`flow${n * 2 + 1}`)),
      )}`,
      files: filesOf(size, (n) => {
        const steps = step("ask", `agent: { model: model${n} }`) + (n % 2 === 0 ? call("hub") : "");
        return [`flows/${n}.agent.yaml`, `${workflow(`flow${n}`, steps)}---\n${model(`model${n}`)}`];
      }),
    }),
  },
  {
    name: "prompt files, each misspelt",
    size: 200,
    content: (size) => ({
      steps: times(size, (n) => step(`s${n}`, `agent: { skills: [prompts/skil${n}.md] }`)),
      files: filesOf(size, (n) => [`prompts/skill${n}.md`, "Be brief."]),
      problems: size,
    }),
  },
  {
    name: "test cases",
    size: 300,
    content: (size) => ({
      steps: agentWithTools(size).concat(
        times(size, (n) => step(`t${n}`, "kind: Template, description: Looks up, template: x")),
      ),
      documents: `---\nkind: Tests\nmetadata: { name: flow }\nspec:\n  workflow: flow\n  cases:\n${times(
        size,
        (n) =>
          `  - { id: c${n}, mocks: { first: { result: x } }, expected: { when: steps.t${n} == 1, tool_calls: { tool: t${n} } } }\n`,
      )}`,
    }),
  },
];

/** The text of each file, and how many problems the main one has. */
export function projectOf(shape: Shape, size: number): { files: Record<string, string>; problems: number } {
  const { steps = "", spec = "", documents = "", files, problems = 0 } = shape.content(size);
  const first = "  - { id: first, agent: { prompt: Begin, skills: [skill.md] } }\n";
  const last =
    '  - id: last\n    kind: Template\n    template: "Done: {{ steps.first }} {{ steps.frist }}"\n';
  return {
    files: {
      ...files,
      "skill.md": "Be kind.",
      [MAIN_FILE]: workflow("flow", first + steps + last) + spec + documents,
    },
    problems: problems + 1,
  };
}
