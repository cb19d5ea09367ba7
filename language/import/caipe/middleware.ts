/** CAIPE's middleware, as an agent's settings. */
import type { Field } from "../field.ts";
import { modelOf } from "./resources.ts";
import { isEnabled, type Seed } from "./seed.ts";

const DEFAULTS = ["model_retry", "tool_retry", "model_call_limit", "context_editing"];
const MAY_REPEAT = ["pii", "tool_call_limit"];
const MOST_TURNS = 10_000;

export interface Safeguards {
  retry?: object;
  max_iterations: number;
  /** Whether the agent ends quietly at `max_iterations`, rather than failing. */
  endsAtLimit: boolean;
  middleware: {
    fallback?: string[];
    max_tool_calls?: number;
    max_calls_per_tool?: number;
    mask_pii?: string[];
  };
}

type Apply = (params: Field, into: Safeguards, seed: Seed) => void;

function noteUnless(field: Field, usual: string, instead: string, { translation }: Seed): void {
  if ((field.text() ?? usual) !== usual) translation.note("changed", field, `\`${field.key}\`: ${instead}`);
}

function dropped(message: string): Apply {
  return (params, _into, { translation }) => {
    params.take();
    translation.note("dropped", params, message);
  };
}

const MIDDLEWARE = new Map<string, Apply>(
  Object.entries({
    model_retry(params, into, seed) {
      const attempts = Math.min((params.at("max_retries").number() ?? 5) + 1, 100);
      const backoff = params.at("backoff_factor").number() ?? 2;
      into.retry = { attempts, backoff, on: ["timeout", "rate_limit", "server_error"] };
      noteUnless(params.at("on_failure"), "error", "the run fails after the last attempt.", seed);
    },
    tool_retry: dropped(
      "`tool_retry`: a tool's failure goes straight to the model, which may call it again.",
    ),
    model_call_limit(params, into) {
      into.max_iterations = Math.min(params.at("run_limit").number() ?? 200, MOST_TURNS);
      into.endsAtLimit = (params.at("exit_behavior").text() ?? "end") === "end";
    },
    context_editing: dropped(
      "`context_editing`: old tool results stay. `middleware.keep_tool_results` would clear them from the first turn on.",
    ),
    tool_call_limit(params, { middleware }, seed) {
      const key = params.at("tool_name").exists ? "max_calls_per_tool" : "max_tool_calls";
      middleware[key] = Math.min(params.at("run_limit").number() ?? 500, middleware[key] ?? Infinity);
      noteUnless(params.at("tool_name"), "", "the limit holds for each of the tools.", seed);
      noteUnless(
        params.at("exit_behavior"),
        "continue",
        "past the limit, the model is told to answer.",
        seed,
      );
    },
    pii(params, { middleware }, seed) {
      const kind = params.at("pii_type").text() ?? "email";
      noteUnless(params.at("strategy"), "redact", "what is found is hidden, and the run goes on.", seed);
      if (["email", "credit_card", "ip"].includes(kind))
        middleware.mask_pii = [...new Set([...(middleware.mask_pii ?? []), kind])];
      else
        seed.translation.note(
          "todo",
          params,
          `\`pii\` of the type \`${kind}\` is not hidden. Add a Guardrails step.`,
        );
    },
    llm_tool_selector: dropped("`llm_tool_selector`: the model is offered all of its tools."),
    model_fallback(params, { middleware }, seed) {
      middleware.fallback = [modelOf(params, seed)];
    },
  } satisfies Record<string, Apply>),
);

export function safeguardsOf(agent: Field, seed: Seed): Safeguards {
  const into: Safeguards = { max_iterations: MOST_TURNS, endsAtLimit: false, middleware: {} };
  const list = agent.at("features", "middleware");
  const entries = list.items();
  if (entries.length === 0) for (const type of DEFAULTS) MIDDLEWARE.get(type)?.(list.at(type), into, seed);
  const seen = new Set<string>();
  for (const entry of entries) {
    const type = entry.at("type").text() ?? "";
    const apply = seen.has(type) && !MAY_REPEAT.includes(type) ? undefined : MIDDLEWARE.get(type);
    if (apply && isEnabled(entry)) {
      apply(entry.at("params"), into, seed);
      seen.add(type);
    } else {
      entry.take();
      seed.translation.note(
        "dropped",
        entry,
        `\`${type}\` is disabled, repeated or unknown, as it was in CAIPE.`,
      );
    }
  }
  return into;
}
