import { isObject, type Json, toText, valueAt } from "../../language/json.ts";
import { parseJson } from "../../language/parse-json.ts";
import { Failure, parseFailure } from "../failure.ts";
import { answerTo } from "../http/answer.ts";
import { quoting } from "../http/failures.ts";
import type { SearchEngine } from "./engine.ts";
import { type Question, WIRES } from "./providers.ts";

export type Page = { title: string; url: string; snippet: string };

async function ask(question: Question, engine: SearchEngine, signal: AbortSignal): Promise<string> {
  const { advice, ...wire } = WIRES[engine.provider];
  const { parameters = {}, body } = wire.request(question);
  const url = new URL(engine.url);
  for (const parameter of Object.entries(parameters)) url.searchParams.set(...parameter);
  const request = {
    url,
    method: body ? "POST" : "GET",
    headers: { accept: "application/json", ...(body && { "content-type": "application/json" }) },
    credentials: engine.headers,
    body: body && JSON.stringify(body),
    signal,
  };
  return (await answerTo(request, { advice })).body;
}

function jsonOrNull(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return null;
  }
}

export async function searchWeb(
  question: Question,
  engine: SearchEngine,
  signal: AbortSignal,
): Promise<Page[]> {
  const { resultsAt, snippetField, markedBy } = WIRES[engine.provider];
  const { origin } = engine.url;
  const answer = jsonOrNull(await ask(question, engine, signal));
  const results = valueAt(answer, resultsAt) ?? (markedBy && valueAt(answer, [markedBy]) && []);
  if (!Array.isArray(results))
    throw parseFailure(
      `${origin} did not answer as ${engine.provider} does. Check the connection's "url" and "provider".`,
    );
  // SearXNG answers 200 when the engines behind it fail, which must not read as "nothing was found".
  const failed = valueAt(answer, ["unresponsive_engines"]);
  if (results.length === 0 && Array.isArray(failed) && failed.length > 0) {
    const message = `${origin} found nothing, and some of its engines failed${quoting(failed.flat().map(toText).join(", "))}`;
    throw new Failure("resource_unavailable", message, { cause: "server_error" });
  }
  return results
    .filter(isObject)
    .filter(({ url }) => typeof url === "string")
    .slice(0, question.count)
    .map((page) => ({
      title: toText(page.title),
      url: toText(page.url),
      snippet: toText(page[snippetField]),
    }));
}
