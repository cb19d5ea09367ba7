import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { parseAllDocuments } from "yaml";
import { generatedFiles } from "../../scripts/generated/files.ts";

describe("generated files", () => {
  for (const [path, text] of Object.entries(generatedFiles())) {
    it(`${path} is up to date`, () => assert.ok(readFileSync(path, "utf8") === text, "Run: npm run schemas"));
  }

  it("the JSON Schema takes the examples, and refuses a misspelt key", () => {
    const validator = new Validator(JSON.parse(readFileSync("schemas/agent.schema.json", "utf8")), "7");
    const documents = globSync("examples/**/*.yaml").flatMap((path) =>
      parseAllDocuments(readFileSync(path, "utf8")).map((parsed) => parsed.toJS()),
    );
    for (const document of documents) assert.ok(validator.validate(document).valid, document.metadata.name);
    const workflow = documents.find(({ kind }) => kind === "Workflow");
    workflow.spec.steps[0].rotues = {};
    assert.equal(validator.validate(workflow).valid, false);
  });
});
