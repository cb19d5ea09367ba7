import Mocha from "mocha";
import { recordTally } from "./tally.ts";

/** Mocha takes one reporter only. This one records the tally, and leaves the printing to a built-in one. */
export default class TallyingReporter {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    const { style } = options.reporterOptions as { style: "dot" | "spec" };
    new Mocha.reporters[style](runner, options);
    recordTally(runner);
  }
}
