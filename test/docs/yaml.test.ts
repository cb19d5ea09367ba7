import assert from "node:assert/strict";
import { execa } from "execa";
import { parse } from "yaml";
import { checkFile } from "../../language/project/check.ts";
import { Project } from "../../language/project/project.ts";
import { deliveryTool } from "../../scripts/support/delivery-tools.ts";
import { PAGES, yamlBlocksIn } from "../support/yaml-blocks.ts";

const asDocument = (kind, spec) => JSON.stringify({ kind, metadata: { name: "fragment" }, spec }, null, 2);

/** How to make a whole document of a part of one, by its first key. */
const FRAGMENTS = {
  "- id": (steps) => asDocument("Workflow", { steps }),
  spec: ({ spec }) => asDocument("Tests", spec),
  expected: (part) => asDocument("Tests", { workflow: "any", cases: [{ id: "one", input: "", ...part }] }),
};

/** YAML of other programs, by its first key. */
const OTHERS = {
  name: async (input) => execa(await deliveryTool("actionlint"), ["-"], { input }),
  image: async (input) =>
    execa(await deliveryTool("helm"), ["template", "deploy/chart", "--values=-"], { input }),
};

function problemsOf(documents, excused) {
  const project = new Project("/docs", {});
  const files = documents.map((yaml, index) => project.set(`/docs/${index}.agent.yaml`, yaml));
  return files.flatMap((file) => checkFile(file, project)).filter(({ code }) => !excused.includes(code));
}

describe("the YAML blocks of the manual", () => {
  for (const page of PAGES.filter((one) => yamlBlocksIn(one).length > 0)) {
    it(`have no problems in ${page}`, async () => {
      const whole = [];
      for (const yaml of yamlBlocksIn(page)) {
        const key = yaml.slice(0, yaml.indexOf(":"));
        if (key in OTHERS) await OTHERS[key](yaml);
        else if (key in FRAGMENTS) {
          const made = FRAGMENTS[key](parse(yaml));
          assert.deepEqual(problemsOf([made], ["unknown-resource", "unknown-file"]), []);
        } else {
          assert.equal(key, "kind", `Nothing checks this block:\n${yaml}`);
          whole.push(yaml);
        }
      }
      assert.deepEqual(problemsOf(whole, ["unset-variable"]), []);
    });
  }
});
