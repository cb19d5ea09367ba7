import { type Json, valueAt } from "../../language/json.ts";
import type { DeployedWorkflow } from "../../runner/versions/deployed.ts";
import { mainOf } from "../catalog.ts";
import { type Exchange, jsonIn } from "./route.ts";
import { hasFailed, prepare, runToEnd } from "./starting.ts";

/** A query or a form has only text. A field that the workflow declares as something else is read as JSON. */
function fieldsOf(fields: URLSearchParams, workflow: DeployedWorkflow): Json | undefined {
  const typed = ([name, text]: [string, string]): [string, Json] => {
    const type = valueAt(mainOf(workflow).spec, ["input", "properties", name, "type"]);
    const isScalar = ["number", "integer", "boolean"].includes(type as string);
    return [name, isScalar && /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(text) ? jsonIn(text) : text];
  };
  return fields.size === 0 ? undefined : Object.fromEntries(Array.from(fields, typed));
}

async function inputOf({ http: { req } }: Exchange, workflow: DeployedWorkflow): Promise<Json | undefined> {
  if (req.method === "GET") return fieldsOf(new URL(req.url).searchParams, workflow);
  const text = await req.text();
  const type = req.header("content-type") ?? "";
  if (text === "") return undefined;
  // curl calls any body a form unless it is told otherwise.
  if (/form-urlencoded/i.test(type) && !/^\s*[[{"]/.test(text) && text.includes("="))
    return fieldsOf(new URLSearchParams(text), workflow);
  return /json/i.test(type) || (/form-urlencoded/i.test(type) && /^\s*[[{"]/.test(text))
    ? jsonIn(text)
    : text;
}

/** `trigger.path`: the request is the input and, if the run completes, the answer is its output alone. */
export async function answerTrigger(exchange: Exchange, { name }: DeployedWorkflow): Promise<Response> {
  const { http, permissions } = exchange;
  const workflow = permissions.workflow(name, "use");
  const view = await runToEnd(
    exchange,
    await prepare(exchange, workflow, { input: await inputOf(exchange, workflow) }),
  );
  if (view.status === "completed")
    return http.body(JSON.stringify(view.output), 200, { "content-type": "application/json" });
  return http.json(view, hasFailed(view) ? 500 : 202);
}
