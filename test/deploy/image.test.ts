import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { validate } from "dockerfile-utils";

for (const path of globSync("deploy/*Dockerfile")) {
  it(`${path} passes its linter`, () => assert.deepEqual(validate(readFileSync(path, "utf8")), []));
}
