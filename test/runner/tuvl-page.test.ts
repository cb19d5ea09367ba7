import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { startModelServer } from "../support/model-server.ts";
import { kept, project } from "../support/project.ts";

// The page is not ours, so it is read where it lies.
const PAGE = new URL("../../../shared/requirements/tuvl-agent-configuration.txt", import.meta.url);

(existsSync(PAGE) ? describe : describe.skip)(
  "tuvl's page on agent configuration (skipped where it is absent)",
  () => {
    const page = existsSync(PAGE) ? readFileSync(PAGE, "utf8") : "";
    /** A block runs on through blank lines for as long as what follows is indented. */
    const blocks = (start) =>
      Array.from(
        page.matchAll(
          new RegExp(`^${start}.*\\n(?:(?: .*|(?:version|metadata|spec):.*|(?=\\n ))\\n)*`, "gm"),
        ),
        ([text]) => text,
      );
    const models = blocks('kind: "AgentModel"');
    const steps = blocks("- id: ").map((text) => parse(text)[0]);
    const [supervisor] = blocks("spec:(?=\\n  # context)").map((text) => parse(text).spec.supervisor);

    it("has models that check without errors", async () => {
      assert.equal(models.length, 7);
      const { json } = await project(
        Object.fromEntries(models.map((text, index) => [`${index}.yaml`, text])),
      ).cli("check", "--json");
      assert.deepEqual(
        json.filter(({ code }) => code !== "unset-variable"),
        [],
      );
    });

    it("has steps and a supervisor that run", async () => {
      assert.equal(steps.length, 6);
      const finishing = { calls: [{ name: "finish", args: { outcome: "resolved", result: "done" } }] };
      const server = await kept(
        startModelServer(({ tools, messages, response_format }) => {
          if (tools)
            return messages.length > 2
              ? finishing
              : { calls: [{ name: "lookup_order", args: { order_id: "7" } }] };
          return response_format ? '{"score": 9, "tags": ["a"]}' : "text";
        }),
      );
      const base = server.url.replace("/v1", "");
      const presets = ["default", "fast", "creative"].map((name) => ({
        kind: "AgentModel",
        metadata: { name },
        spec: { provider: "ollama", model: "m" },
      }));

      for (const step of steps) {
        const targets = new Set(Object.values(step.routes ?? {}));
        const others = [
          ...(step.agent.tools ?? []).map(({ ref }) => ({
            id: ref,
            kind: "Template",
            description: "A tool.",
            template: "found",
          })),
          ...Array.from(targets, (id) => ({
            id,
            kind: "Response",
            response: id === "format_reply" ? `${id}: {{ agent_result }}` : id,
          })),
        ];
        const main = {
          kind: "Workflow",
          metadata: { name: "main" },
          spec: { supervisor: step.agent.tools && supervisor, steps: [step, ...others] },
        };
        const text = [main, ...presets].map((document) => JSON.stringify(document)).join("\n---\n");
        const skills = Object.fromEntries((step.agent.skills ?? []).map((path) => [path, "A policy."]));
        const { status, output, error } = await project(
          { "main.agent.yaml": text, ...skills },
          { LITELLM_OLLAMA_BASE_URL: base },
        ).run({ name: "a", company: "b" });
        assert.deepEqual([status, error], ["completed", null], step.id);
        assert.deepEqual(
          output,
          step.agent.tools ? "format_reply: done" : step.agent.output ? { score: 9, tags: ["a"] } : "text",
        );
      }
    });
  },
);
