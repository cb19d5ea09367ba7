import { type Json, toText, valueAt } from "../../language/json.ts";
import type { Tool } from "../tools/tool.ts";
import { jsonIn, matchChoice } from "./reply.ts";

export const FINISH_KIND = "Finish";

/** The tool that an agent with outcomes ends by calling. The mock model knows it by its `outcome`. */
export function finishTool(outcomes: string[]): Tool {
  return {
    name: "finish",
    kind: FINISH_KIND,
    isRead: true,
    description: "Ends your work. Call it alone, once you have the results of your other calls.",
    parameters: {
      type: "object",
      properties: {
        outcome: { type: "string", enum: outcomes },
        result: { type: "string", description: "Your final answer." },
      },
      required: ["outcome", "result"],
    },
    run: () => "Not finished: call this alone, once you have seen the results of your other calls.",
  };
}

/** The ending in a call's arguments, or in a reply that is JSON or just the outcome's name. */
export function endingIn(
  text: string,
  outcomes: string[],
  said = "",
): { signal: string; result: Json } | undefined {
  const answer = jsonIn(text);
  const named = valueAt(answer, ["outcome"]);
  const signal = matchChoice(outcomes, named === undefined ? text : toText(named));
  return signal === undefined ? undefined : { signal, result: toText(valueAt(answer, ["result"]) ?? said) };
}
