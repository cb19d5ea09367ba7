/** Runs one script in QuickJS. It gets a runtime of its own, and nothing of the host but a way to print. */
import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
  Scope,
} from "quickjs-emscripten-core";
import { isObject, toText } from "../../language/json.ts";
import { LogTail } from "../processes/log-tail.ts";
import { type Ending, type Fault, type Report, type SandboxJob, timeoutFault } from "./job.ts";
import { PRELUDE } from "./prelude.ts";

const MEGABYTE = 1024 * 1024;
const PAGES_PER_MEGABYTE = 16;
const STARTING_MEGABYTES = 16;
const FILE_NAME = "script";

interface Engine {
  quickjs: QuickJSWASMModule;
  memory: WebAssembly.Memory;
  megabytes: number;
}

let kept: Engine | undefined;

/** QuickJS's own limit does not count the size of what it allocates here, so the limit is that of its memory. */
async function newEngine(megabytes: number): Promise<Engine> {
  const memory = new WebAssembly.Memory({
    initial: STARTING_MEGABYTES * PAGES_PER_MEGABYTE,
    maximum: megabytes * PAGES_PER_MEGABYTE,
  });
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory: memory }));
  return { quickjs, memory, megabytes };
}

/** Each line keeps its number. */
async function functionOf({ code, isTypeScript }: SandboxJob): Promise<string | Fault> {
  const source = `(async function () { "use strict"; ${code}\n})`;
  if (!isTypeScript) return source;
  const { transform } = await import("sucrase");
  try {
    return transform(source, {
      transforms: ["typescript"],
      disableESTransforms: true,
      keepUnusedImports: true,
    }).code;
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    return { message: `SyntaxError: ${message.replace(/ \(\d+:\d+\)$/, "")}`, line: loc?.line };
  }
}

function memoryFault({ memoryMegabytes }: SandboxJob, line?: number): Fault {
  return { message: `The script needs more than ${memoryMegabytes} MB. Raise its "memory_mb".`, line };
}

function faultOf(thrown: unknown, job: SandboxJob, isLate: boolean, isFull: boolean): Fault {
  const { name, message, stack } = isObject(thrown) ? thrown : {};
  const written = new RegExp(String.raw`[( ]${FILE_NAME}:(\d+)`).exec(toText(stack))?.[1];
  const line = written === undefined ? undefined : Number(written);
  if (isLate) return timeoutFault(job, line);
  // With no room left for an error, QuickJS throws null.
  if (message === "out of memory" || (isFull && !message)) return memoryFault(job, line);
  if (name === undefined || message === undefined)
    return { message: `The script threw ${JSON.stringify(thrown)}.` };
  const isModule = /^\s*(?:import|export)\s/.test(job.code.split("\n")[(line ?? 0) - 1] ?? "");
  if (isModule)
    return { message: "A script is the body of a function, so it cannot import or export.", line };
  return { message: `${toText(name)}: ${toText(message)}`, line };
}

function evaluate(
  context: QuickJSContext,
  source: string,
  job: SandboxJob,
  print: (line: string) => void,
): Ending | { thrown: unknown } {
  return Scope.withScope((scope) => {
    const failed = (error: QuickJSHandle): { thrown: unknown } => ({
      thrown: context.dump(scope.manage(error)),
    });
    const script = context.evalCode(source, FILE_NAME, { type: "global" });
    if (script.error) return failed(script.error);
    const parameters = [
      script.value,
      context.newString(job.names),
      context.newFunction("print", (line) => print(context.getString(line))),
      // Its own generator is seeded by the clock, so scripts that start together would draw the same numbers.
      context.newFunction("random", () => context.newNumber(Math.random())),
    ].map((handle) => scope.manage(handle));
    const prelude = scope.manage(context.evalCode(PRELUDE, "prelude").unwrap());
    const called = context.callFunction(prelude, context.undefined, parameters);
    if (called.error) return failed(called.error);
    const promise = scope.manage(called.value);
    const jobs = context.runtime.executePendingJobs();
    if (jobs.error) return failed(jobs.error);
    const state = context.getPromiseState(promise);
    if (state.type === "rejected") return failed(state.error);
    if (state.type === "pending")
      return { fault: { message: "The script awaits a promise that never settles." } };
    const returned = scope.manage(state.value);
    const [json, signal] = [0, 1].map((index) => scope.manage(context.getProp(returned, index)));
    return {
      json: context.getString(json as QuickJSHandle),
      signal: context.dump(signal as QuickJSHandle) as string | undefined,
    };
  });
}

async function endingOf(job: SandboxJob, print: (line: string) => void): Promise<Ending> {
  const source = await functionOf(job);
  if (typeof source !== "string") return { fault: source };
  const limit = job.memoryMegabytes * MEGABYTE;
  // The names are copied in unchecked, and are then held as bytes, as text and as values.
  if (Buffer.byteLength(job.names) * 3 > limit) return { fault: memoryFault(job) };
  const engine = kept?.megabytes === job.memoryMegabytes ? kept : await newEngine(job.memoryMegabytes);
  kept = undefined;

  const deadline = performance.now() + job.timeoutSeconds * 1000;
  let isLate = false;
  const fault = (thrown: unknown): Ending => ({
    fault: faultOf(thrown, job, isLate, engine.memory.buffer.byteLength > limit * 0.9),
  });
  const context = engine.quickjs.newContext();
  context.runtime.setMaxStackSize(MEGABYTE);
  context.runtime.setInterruptHandler(() => (isLate = performance.now() > deadline));
  try {
    const outcome = evaluate(context, source, job, print);
    const ending = "thrown" in outcome ? fault(outcome.thrown) : isLate ? fault(null) : outcome;
    // Memory never shrinks, and a script that was stopped may have left it in disorder.
    if (!isLate && engine.memory.buffer.byteLength === STARTING_MEGABYTES * MEGABYTE) {
      context.dispose();
      kept = engine;
    }
    return ending;
  } catch (error) {
    return fault(error);
  }
}

export async function runInSandbox(job: SandboxJob): Promise<Report> {
  const log = new LogTail();
  const ending = await endingOf(job, (line) => log.add(`${line}\n`));
  return { ending, log: log.text };
}
