import assert from "node:assert/strict";
import { project, workflow } from "./project.ts";

/** A project whose workflow is written anew for each run, from steps given as objects. `documents` are its others. */
export function stepRunner(documents = "", files = {}, environment = {}) {
  const folder = project({ "others.agent.yaml": documents, ...files }, environment);
  const define = (steps) => {
    const lines = [steps].flat().map((step, index) => `- ${JSON.stringify({ id: `s${index}`, ...step })}`);
    folder.write("main.agent.yaml", workflow(lines.join("\n")));
  };
  const run = (steps, input = {}, options = { allowSideEffects: true }) => {
    define(steps);
    return folder.run(input, options);
  };
  return {
    ...folder,
    define,
    run,
    async output(...given) {
      const { error, output } = await run(...given);
      assert.equal(error?.message, undefined);
      return output;
    },
    /** The code and the message, as one text. */
    async failure(...given) {
      const { error, output } = await run(...given);
      assert.ok(error, `It gave ${JSON.stringify(output)}`);
      return `${error.code}: ${error.message}`;
    },
  };
}
