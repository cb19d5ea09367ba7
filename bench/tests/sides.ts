/** The same suite for each tool. Every tenth case expects another order's number, and must fail. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { repository } from "../../scripts/support/folders.ts";
import { peerFile } from "../support/peers.ts";

export interface Side {
  file: string;
  suite(size: number, modelUrl: string): string;
  args: string[];
  /** Whether each case passed, in order. */
  verdicts(folder: string, stdout: string): Promise<boolean[]>;
}

export const passes = (index: number): boolean => index % 10 !== 9;

function casesOf(size: number, write: (index: number, input: string, wanted: string) => string): string {
  return Array.from({ length: size }, (_, index) =>
    write(index, `Where is order ${index}?`, `order ${passes(index) ? index : index + 1}?`),
  ).join("");
}

const ours: Side = {
  file: "orders.agent.yaml",
  suite: (size, url) => `kind: AgentModel
metadata: { name: default }
spec: { provider: openai, model: instant, api_base: "${url}" }
---
kind: Workflow
metadata: { name: orders }
spec:
  steps:
    - { id: answer, kind: Agent, agent: { prompt: "Answer the customer: {{ input }}" } }
---
kind: Tests
metadata: { name: orders }
spec:
  workflow: orders
  cases:
${casesOf(size, (index, input, wanted) => `    - id: case-${index}\n      input: "${input}"\n      expected:\n        contains: "${wanted}"\n`)}`,
  args: [join(repository, "dist/cli.js"), "test", "--concurrency", "4", "--json"],
  verdicts: async (_folder, stdout) =>
    (JSON.parse(stdout) as { cases: { status: string }[] }).cases.map(({ status }) => status === "passed"),
};

const peer: Side = {
  file: "promptfooconfig.yaml",
  suite: (size, url) => `prompts: ["Answer the customer: {{ input }}"]
providers:
  - id: openai:chat:instant
    config: { apiBaseUrl: "${url}", apiKey: none }
tests:
${casesOf(size, (index, input, wanted) => `  - description: case-${index}\n    vars: { input: "${input}" }\n    assert:\n      - { type: icontains, value: "${wanted}" }\n`)}`,
  args: [
    peerFile("promptfoo/dist/src/entrypoint.js"),
    ..."eval --max-concurrency 4 --no-cache --no-write --no-share --no-table --no-progress-bar --output out.json".split(
      " ",
    ),
  ],
  async verdicts(folder) {
    const { results } = JSON.parse(await readFile(join(folder, "out.json"), "utf8")) as {
      results: { results: { testIdx: number; success: boolean }[] };
    };
    return results.results
      .toSorted((one, other) => one.testIdx - other.testIdx)
      .map(({ success }) => success);
  },
};

export const SIDES = { ours, peer };
