/** What a run of v0 or v1 gives. */
import { END } from "../../steps/definition.ts";
import type { Field } from "../field.ts";
import type { Translator } from "./context.ts";
import { printed } from "./expression.ts";
import type { Body, Flow, Layer } from "./flow.ts";

const RESPONSE = "response";

export const response: Translator = (flow, step, source) => {
  const key = source.at("source").text();
  const value =
    key === undefined
      ? Object.fromEntries(
          source
            .at("mapping")
            .entries()
            .map((entry) => [entry.key, printed(entry.text() ?? "")]),
        )
      : printed(key);
  if (step.routes?.default === END)
    Object.assign(step, { kind: "Response", response: value, routes: undefined });
  else {
    // In tuvl the run goes on.
    Object.assign(step, { kind: "Template", template: value });
    flow.keep(step, `_${RESPONSE}`);
  }
};

/** What a path that ends without a Response gives: an earlier response, else `spec.output`, else the context. */
export function addResult(flow: Flow, output: Field): void {
  const ending = flow.steps.flatMap(({ routes = {} }) =>
    Object.keys(routes)
      .filter((signal) => routes[signal] === END)
      .map((signal) => ({ routes, signal })),
  );
  const key = output.text();
  if (ending.length === 0) return;
  const step = flow.add({ id: flow.freeId("result"), kind: "Response" }, output);
  for (const { routes, signal } of ending) routes[signal] = step.id;
  if (key !== undefined) step.response = printed(key);
  flow.needingContext.set(step, (layers) => {
    const isResponse = (layer: Layer): boolean => layer.key === `_${RESPONSE}`;
    if (key !== undefined && !layers.some(isResponse)) return;
    const spread = ({ id, key: name }: Layer): string => {
      const result = `steps[${JSON.stringify(id)}]`;
      return name === undefined
        ? `...${result}`
        : `...(${result} !== undefined && { ${JSON.stringify(name)}: ${result} })`;
    };
    const parts = ["...input", ...layers.filter((layer) => !isResponse(layer)).map(spread)].map(
      (part) => `  ${part},\n`,
    );
    const values = [
      ...layers
        .filter(isResponse)
        .map(({ id }) => `steps[${JSON.stringify(id)}]`)
        .reverse(),
      `{\n${parts.join("")}}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`,
    ];
    const script = { language: "javascript", code: `return ${values.join(" ?? ")};\n` };
    Object.assign(step, {
      kind: "Functional",
      response: undefined,
      script,
      routes: { default: END },
    } satisfies Body);
  });
}
