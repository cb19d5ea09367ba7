import type { Json } from "../../language/json.ts";
import { parseJson } from "../../language/parse-json.ts";
import { normalPath } from "../../language/project/files.ts";
import { SCRIPT_DEFAULTS, type Script } from "../../language/scripts/script.ts";
import { Failure } from "../failure.ts";
import type { CallChannel, StepContext } from "../steps/executor.ts";
import { type Ending, type Fault, MOST_RESULT_CHARACTERS, type Report } from "./job.ts";
import { namesFor } from "./names.ts";

/** A script keeps its own time, which leaves out installing and waiting for a thread. The engine's never comes first. */
const ENGINE_TIMEOUT_SECONDS = 2 * 86_400;

type Returned = { result: Json; signal?: string };

async function execute(
  script: Script,
  code: string,
  context: StepContext,
  channel: CallChannel,
): Promise<Report> {
  const job = {
    code,
    names: JSON.stringify(namesFor(code, context.names)),
    timeoutSeconds: script.timeout ?? SCRIPT_DEFAULTS.timeoutSeconds,
  };
  if (script.language === "python")
    return (await import("./python.ts")).runPython(job, script.requirements, context.resources, channel);
  const isTypeScript = script.language === "typescript";
  const memoryMegabytes = script.memory_mb ?? SCRIPT_DEFAULTS.memoryMegabytes;
  return (await import("./threads.ts")).runInThread(
    { ...job, isTypeScript, memoryMegabytes },
    channel.signal,
  );
}

function responseOf(ending: Ending): Returned | { fault: Fault } {
  if ("fault" in ending) return ending;
  if (ending.json.length > MOST_RESULT_CHARACTERS)
    return { fault: { message: "The script's result is larger than 64 MB. Return less." } };
  try {
    return { result: parseJson(ending.json), signal: ending.signal };
  } catch (error) {
    return { fault: { message: `The script's result cannot be used: ${(error as Error).message}.` } };
  }
}

/** It is a call, so that a resumed run has the first result even of a script that reads the clock. */
export function runScript(script: Script, context: StepContext): Promise<Returned> {
  const { language, file } = script;
  const code = file === undefined ? (script.code ?? "") : context.file(file);
  const failureOf = ({ message, line, isTimeout }: Fault): Failure => {
    const failure = isTimeout
      ? new Failure("timeout", message, { outcome_unknown: true })
      : new Failure("node_error", message);
    if (line === undefined) return failure;
    // A bracket that is left open is noticed only past the end.
    const written = Math.min(line, code.trimEnd().split("\n").length);
    return failure.at(
      file === undefined ? context.originOfCode(written) : { file: normalPath(file), line: written },
    );
  };
  return context.call({
    request: { language, ...(file && { file }) },
    timeoutSeconds: ENGINE_TIMEOUT_SECONDS,
    // The sandbox has no other way to the outside than the clock and chance. Python has every way.
    isLocal: language !== "python" && !/\bDate\b|\brandom\b/.test(code),
    details: () => ({ code, names: namesFor(code, context.names) }),
    // A fault is a response too, so that what the script printed before it reaches the trace.
    async send(channel) {
      const { ending, log } = await execute(script, code, context, channel);
      return { response: responseOf(ending), note: log || undefined };
    },
    accept(response) {
      if ("fault" in response) throw failureOf(response.fault);
      return response;
    },
  });
}
