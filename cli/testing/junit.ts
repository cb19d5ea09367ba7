import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { UserError } from "../../language/problems.ts";
import type { CaseResult } from "../../protocol/results.ts";
import { failureText } from "./failure-text.ts";

/** XML 1.0 has no way to write these, not even as references. */
const FORBIDDEN = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

function escaped(text: string, special = /[&<>\r]/g): string {
  return text.replaceAll(FORBIDDEN, "\uFFFD").replaceAll(special, (found) => `&#${found.codePointAt(0)};`);
}

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value), /[&<>"\t\n\r]/g)}"`,
  );
  return `<${name}${written.join("")}${content === "" ? "/>" : `>${content}</${name}>`}`;
}

const lines = (elements: string[]): string => `\n${elements.join("\n")}\n`;

function totalsOf(cases: CaseResult[]): { tests: number; failures: number; time: string } {
  return {
    tests: cases.length,
    failures: cases.filter(({ status }) => status === "failed").length,
    time: (cases.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000).toFixed(3),
  };
}

function testCase(result: CaseResult): string {
  const { id, suite, file, failures, mock, replayed } = result;
  const [first] = failures;
  const details = failures.map((failure) => failureText(id, failure)).join("\n\n");
  const notes = [mock && "The mock model answered.", replayed && "Replayed from a recording."].filter(
    Boolean,
  );
  return element(
    "testcase",
    { name: id, classname: suite, file, time: totalsOf([result]).time },
    (first ? element("failure", { message: first.message, type: first.assertion }, escaped(details)) : "") +
      (notes.length > 0 ? element("system-out", {}, notes.join(" ")) : ""),
  );
}

/** `errors` are the reasons why other tests did not run. A report without them would look green. */
export function junitOf(cases: CaseResult[], errors: string[]): string {
  const suites = Array.from(Map.groupBy(cases, ({ file, suite }) => `${file}\n${suite}`).values(), (own) =>
    element(
      "testsuite",
      { name: own[0]?.suite ?? "", ...totalsOf(own), errors: 0 },
      lines(own.map(testCase)),
    ),
  );
  const notRun = errors.map((message) =>
    element(
      "testcase",
      { name: message.split("\n")[0] ?? "", classname: "not run" },
      element("error", { message: "These tests did not run." }, escaped(message)),
    ),
  );
  if (errors.length > 0) {
    const counts = { tests: errors.length, failures: 0, errors: errors.length };
    suites.push(element("testsuite", { name: "not run", ...counts }, lines(notRun)));
  }
  const totals = { ...totalsOf(cases), tests: cases.length + errors.length, errors: errors.length };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", { name: "agentgraph", ...totals }, lines(suites))}\n`;
}

export async function writeJunit(path: string, cases: CaseResult[], errors: string[]): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, junitOf(cases, errors));
  } catch (error) {
    throw new UserError(`The JUnit report cannot be written to ${path}. ${(error as Error).message}`);
  }
}
