/** CAIPE's middleware, as an agent's settings. */
import { own } from "../../json.ts";
import type { Field } from "../field.ts";
import { modelOf } from "./resources.ts";
import type { Seed } from "./seed.ts";

const DEFAULTS = ["model_retry", "tool_retry", "model_call_limit", "context_editing"];
const MAY_REPEAT = ["pii", "tool_call_limit"];
const PII_KINDS = ["email", "credit_card", "ip"];
/** The kinds of personal data that have no detector here. */
const PII_PATTERNS: Record<string, string> = {
  mac_address: String.raw`\b(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}\b`,
  url: String.raw`\b(?:https?://|www\.)\S+|\b[a-z0-9-]+(?:\.[a-z0-9-]+)+/\S*`,
};
const MOST_TURNS = 10_000;

export interface Safeguards {
  retry?: object;
  max_iterations: number;
  /** Whether the agent ends quietly at `max_iterations`, rather than failing. */
  endsAtLimit: boolean;
  /** The checks of a Guardrails step before the agent. */
  guardrails: object[];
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
    pii(params, { middleware, guardrails }, seed) {
      const kind = params.at("pii_type").text() ?? "email";
      const blocks = params.at("strategy").text() === "block";
      if (!blocks) noteUnless(params.at("strategy"), "redact", "what is found is hidden as a whole.", seed);
      const pattern = own(PII_PATTERNS, kind);
      if (PII_KINDS.includes(kind)) {
        middleware.mask_pii = [...new Set([...(middleware.mask_pii ?? []), kind])];
        if (blocks) guardrails.push({ pii: [kind] });
      } else if (pattern) guardrails.push({ deny: pattern, action: blocks ? undefined : "mask" });
      else {
        guardrails.push({ deny: "^" });
        const message = `\`pii\` of the type \`${kind}\` is unknown, so the step \`personal_data\` blocks everything until you rewrite it.`;
        seed.translation.note("todo", params, message);
      }
    },
    llm_tool_selector: dropped("`llm_tool_selector`: the model is offered all of its tools."),
    model_fallback(params, { middleware }, seed) {
      middleware.fallback = [modelOf(params, seed)];
    },
  } satisfies Record<string, Apply>),
);

export function safeguardsOf(agent: Field, seed: Seed): Safeguards {
  const into: Safeguards = { max_iterations: MOST_TURNS, endsAtLimit: false, guardrails: [], middleware: {} };
  const list = agent.at("features", "middleware");
  const entries = list.items();
  if (entries.length === 0) for (const type of DEFAULTS) MIDDLEWARE.get(type)?.(list.at(type), into, seed);
  const seen = new Set<string>();
  for (const entry of entries) {
    const type = entry.at("type").text() ?? "";
    const apply = seen.has(type) && !MAY_REPEAT.includes(type) ? undefined : MIDDLEWARE.get(type);
    // A safeguard holds unless it is clearly off.
    if (apply && entry.at("enabled").flag() !== false) {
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
