import { basename } from "node:path";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { type Json, valueAt } from "../../language/json.ts";
import { editName, evaluateText, readNames, readThreads } from "../../protocol/debug.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { describe, expressionFor, fieldsOf, Handles, type Holder } from "./values.ts";

/** Answers the editor's questions about a run that is stopped. */
export class Inspector {
  /** The threads that the editor was last told of. */
  listed: number[] = [];
  private readonly runner: RunnerProcess;
  private readonly session: string;
  /** The keys of visits. */
  private readonly frames = new Handles<string>();
  private readonly holders = new Handles<Holder>();

  constructor(runner: RunnerProcess, session: string) {
    this.runner = runner;
    this.session = session;
  }

  async threads(): Promise<Dap.ThreadsResponse["body"]> {
    const threads = await this.runner.request(readThreads, { session: this.session });
    this.listed = threads.map(({ id }) => id);
    return { threads: threads.map(({ id, name }) => ({ id, name })) };
  }

  async stackTrace({ threadId }: Dap.StackTraceArguments): Promise<Dap.StackTraceResponse["body"]> {
    const threads = await this.runner.request(readThreads, { session: this.session });
    const frames = threads.find(({ id }) => id === threadId)?.frames ?? [];
    return {
      stackFrames: frames.map(({ key, label, file, line }) => ({
        id: this.frames.add(key),
        name: label,
        source: { name: basename(file), path: file },
        line,
        column: 1,
      })),
    };
  }

  scopes({ frameId }: Dap.ScopesArguments): Dap.ScopesResponse["body"] {
    const variablesReference = this.holders.add({ key: this.frames.get(frameId), path: [] });
    return { scopes: [{ name: "Names", presentationHint: "locals", variablesReference, expensive: false }] };
  }

  async variables({ variablesReference }: Dap.VariablesArguments): Promise<Dap.VariablesResponse["body"]> {
    const holder = this.holders.get(variablesReference);
    const whole =
      "value" in holder
        ? holder.value
        : valueAt(
            await this.runner.request(readNames, { session: this.session, key: holder.key }),
            holder.path,
          );
    const variables = fieldsOf(whole).map(([name, value]): Dap.Variable => {
      if ("value" in holder)
        return { name, ...this.shown(value, { value }), presentationHint: { attributes: ["readOnly"] } };
      const path = [...holder.path, name];
      return { name, ...this.shown(value, { ...holder, path }), evaluateName: expressionFor(path) };
    });
    return { variables };
  }

  async setVariable(args: Dap.SetVariableArguments): Promise<Dap.SetVariableResponse["body"]> {
    const holder = this.holders.get(args.variablesReference);
    if ("value" in holder) throw new Error("Change a name in the Variables view.");
    const field = { key: holder.key, path: [...holder.path, args.name] };
    return this.shown(
      await this.runner.request(editName, { session: this.session, ...field, text: args.value }),
      field,
    );
  }

  async evaluate({
    frameId,
    expression,
    context,
  }: Dap.EvaluateArguments): Promise<Dap.EvaluateResponse["body"]> {
    const params = { session: this.session, key: this.frames.get(frameId), text: expression };
    const value = await this.runner.request(evaluateText, params);
    const { value: result, ...rest } = this.shown(value, { value }, context === "clipboard");
    return { result, ...rest };
  }

  private shown(
    value: Json,
    holder: Holder,
    isWhole = false,
  ): Pick<Dap.Variable, "value" | "type" | "variablesReference"> {
    const variablesReference = fieldsOf(value).length > 0 ? this.holders.add(holder) : 0;
    return { ...describe(value, isWhole), variablesReference };
  }
}
