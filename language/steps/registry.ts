import { isObject, type Json, own } from "../json.ts";
import { a2a } from "./a2a.ts";
import { agent } from "./agent.ts";
import { apiCall } from "./api-call.ts";
import type { StepDefinition } from "./definition.ts";
import { extract } from "./extract.ts";
import { faker } from "./faker.ts";
import { functional } from "./functional.ts";
import { webSearch } from "./web-search.ts";
import { humanInTheLoop } from "./human-in-the-loop.ts";
import { join } from "./join.ts";
import { sql } from "./sql.ts";
import { modelOp } from "./model-op.ts";
import { kv } from "./kv.ts";
import { fileRead } from "./file-read.ts";
import { fileWrite } from "./file-write.ts";
import { mcp } from "./mcp.ts";
import { response } from "./response.ts";
import { router } from "./router.ts";
import { template } from "./template.ts";
import { autonomousAgent } from "./autonomous-agent.ts";
import { subflow } from "./subflow.ts";
import { map } from "./map.ts";
import { loop } from "./loop.ts";
import { validator } from "./validator.ts";
import { guardrails } from "./guardrails.ts";
import { search } from "./search.ts";
import { ingest } from "./ingest.ts";
import { split } from "./split.ts";
import { embedding } from "./embedding.ts";
import { readAttachment } from "./read-attachment.ts";
import { note } from "./note.ts";

/** The runner's table of executors is typed by this one, so a kind without an executor does not compile. */
const STEP_DEFINITIONS = {
  Agent: agent,
  AutonomousAgent: autonomousAgent,
  Template: template,
  Response: response,
  Router: router,
  Join: join,
  Subflow: subflow,
  Map: map,
  Loop: loop,
  Validator: validator,
  Guardrails: guardrails,
  Search: search,
  Ingest: ingest,
  Split: split,
  Embedding: embedding,
  ReadAttachment: readAttachment,
  Note: note,
  APICall: apiCall,
  MCP: mcp,
  A2A: a2a,
  SQL: sql,
  ModelOp: modelOp,
  KV: kv,
  FileRead: fileRead,
  FileWrite: fileWrite,
  Functional: functional,
  Extract: extract,
  Faker: faker,
  WebSearch: webSearch,
  HumanInTheLoop: humanInTheLoop,
};

/** Goes up when a step comes to mean something else, so that an older release refuses versions that rely on it. */
export const STEP_REGISTRY_VERSION = 1;

export type StepKind = keyof typeof STEP_DEFINITIONS;
export type StepOf<Kind extends StepKind> =
  (typeof STEP_DEFINITIONS)[Kind] extends StepDefinition<infer Step> ? Step : never;

export const STEP_KINDS = Object.keys(STEP_DEFINITIONS) as StepKind[];

export function definitionOf(kind: StepKind): StepDefinition {
  return STEP_DEFINITIONS[kind];
}

export function kindOf(step: Json | undefined): StepKind | undefined {
  if (!isObject(step)) return undefined;
  const kind = step.kind ?? (step.agent === undefined ? undefined : "Agent");
  return typeof kind === "string" && own(STEP_DEFINITIONS, kind) ? (kind as StepKind) : undefined;
}
