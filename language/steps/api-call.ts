import * as z from "zod";
import { headerName, isCredentialName } from "../documents/connection.ts";
import type { Finding } from "../problems.ts";
import { reference, template, templates } from "../schema/roles.ts";
import { hasTemplate } from "../templates/template.ts";
import { callFields, type StepDefinition, stepSchema } from "./definition.ts";

const READING = ["GET", "HEAD", "OPTIONS"] as const;

const schema = stepSchema(z.literal("APICall"), {
  http: z
    .strictObject({
      connection: reference("Connection")
        .optional()
        .describe("The `Connection` that has the address and credentials."),
      url: template
        .optional()
        .describe("A path below the connection's address or, without one, a whole URL."),
      method: z
        .enum([...READING, "POST", "PUT", "PATCH", "DELETE"])
        .optional()
        .describe(
          "`GET` by default, or `POST` with a body. All but `GET`, `HEAD` and `OPTIONS` count as writes.",
        ),
      query: z
        .record(z.string(), templates)
        .optional()
        .describe("Parameters. A list repeats one; null leaves it out."),
      headers: z
        .record(headerName, templates)
        .optional()
        .describe("Headers. Credentials belong in the connection."),
      body: templates.optional().describe("A structure, sent as JSON, or text."),
      ...callFields,
    })
    .describe("The request."),
});

export type ApiCallStep = z.infer<typeof schema>;

export function methodOf({ http }: ApiCallStep): string {
  return http.method ?? (http.body === undefined ? "GET" : "POST");
}

export function isWriting(method: string): boolean {
  return !(READING as readonly string[]).includes(method);
}

function urlFault({ connection, url = "" }: ApiCallStep["http"]): string | undefined {
  if (connection !== undefined) {
    if (/^(?:[a-z][\w+.-]*:)?\/\//i.test(url))
      return "The connection sets the host. Write only the path, such as /orders.";
    return /(?:^|\/)\.\.(?:[/?]|$)/.test(url)
      ? 'A path cannot climb out of its connection with "..".'
      : undefined;
  }
  const origin = /^https?:\/\/[^/?#]*/i.exec(url)?.[0] ?? url.slice(0, 2);
  if (hasTemplate(origin)) return "A value cannot choose the host. Write the host out, or name a connection.";
  if (URL.canParse(origin)) return undefined;
  return 'Write a whole URL, starting with "https://" or "http://", or name a connection.';
}

function check(step: ApiCallStep): Finding[] {
  const { http } = step;
  const findings: Finding[] = [];
  const fault = urlFault(http);
  if (fault) findings.push({ code: "invalid-url", path: ["http", "url"], message: fault });
  if (http.body !== undefined && (http.method === "GET" || http.method === "HEAD")) {
    const message = `A ${http.method} request has no body. Use "query", or another method.`;
    findings.push({ code: "invalid-value", path: ["http", "body"], onKey: true, message });
  }
  for (const [name, value] of Object.entries(http.headers ?? {})) {
    if (isCredentialName(name) && typeof value === "string" && !hasTemplate(value) && !value.includes("${")) {
      const message = "Workflows hold no credentials. Move this header to a Connection, as ${NAME}.";
      findings.push({ code: "literal-secret", path: ["http", "headers", name], message });
    }
  }
  return findings;
}

export const apiCall: StepDefinition<ApiCallStep> = {
  schema,
  help: "Sends an HTTP request. The result is the body of the answer, parsed if it is JSON.",
  icon: "globe",
  blocks: ["http"],
  snippet: [
    "http:",
    "  connection: ${2:api}",
    "  method: ${3|GET,POST,PUT,PATCH,DELETE|}",
    "  url: ${4:/path}",
  ],
  failures: ["timeout", "parse_error"],
  writesOutside: (step) => isWriting(methodOf(step)),
  resultType: () => undefined,
  summary: (step) => `${methodOf(step)} ${step.http.connection ?? ""}${step.http.url ?? ""}`,
  check,
};
