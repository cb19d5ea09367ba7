import type { Json, JsonObject } from "../../language/json.ts";
import type { ToolSpec } from "../models/chat.ts";
import type { StepContext } from "../steps/executor.ts";

export const BUILT_IN = "BuiltIn";

/** Something that an agent's model can call. The agent makes the name unique and fit for a provider. */
export interface Tool extends ToolSpec {
  /** What the trace calls this kind of tool. */
  kind: string;
  /** It only reads, so it may run beside the turn's other calls. */
  isRead: boolean;
  /** The arguments fit `parameters`. The context is that of this one call. A `Failure` is told to the model. */
  run(args: JsonObject, context: StepContext): Json | Promise<Json>;
}
