import type { CommonStep } from "../../language/steps/definition.ts";
import type { StepKind, StepOf } from "../../language/steps/registry.ts";
import { a2a } from "./a2a.ts";
import { agent } from "./agent.ts";
import { apiCall } from "./api-call.ts";
import type { Executor } from "./executor.ts";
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

const EXECUTORS: { [Kind in StepKind]: Executor<StepOf<Kind>> } = {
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

export function executorOf(kind: StepKind): Executor<CommonStep> {
  return EXECUTORS[kind];
}
