/** New Agent's questions about one MCP server: which of its tools the agent may call. */
import type * as vscode from "vscode";
import type { DocumentOffer } from "../../language/starter/offers.ts";
import type { ConnectionReport } from "../../protocol/connections.ts";
import { withoutLinks } from "../editor/escaping.ts";
import { choiceOf, type Draft } from "./draft.ts";
import { askMany, askOne, askText, type Heading, type Move, type Page, waitFor } from "./pages.ts";

/** Never fails: the report then has the cause. */
export type Connect = (server: DocumentOffer, token: vscode.CancellationToken) => Promise<ConnectionReport>;

const SCOPES = [
  { id: "all", label: "$(check-all) All its tools", description: "Also those that it gains later" },
  { id: "some", label: "$(checklist) Choose among them", description: "Connects to the server now" },
];

function namesIn(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function askTools(
  heading: Heading,
  server: string,
  report: ConnectionReport,
  allowed: Set<string>,
): Promise<Move> {
  if (report.abilities.length > 0) {
    const choices = report.abilities.map((tool) => choiceOf(tool.name, "tools", tool));
    for (const name of allowed) if (!choices.some(({ id }) => id === name)) allowed.delete(name);
    return askMany(heading, `Tick at least one tool of ${server}`, choices, allowed, { needsOne: true });
  }
  return askText(heading, {
    prompt: withoutLinks(
      `Write the names of the tools of ${server}, since none could be listed. ${report.message}`,
    ),
    placeholder: "search, read_file",
    value: [...allowed].join(", "),
    fault: (text) => (namesIn(text).length > 0 ? undefined : "Write at least one tool's name."),
    keep(text) {
      allowed.clear();
      for (const name of namesIn(text)) allowed.add(name);
    },
  });
}

/** Connecting can start a program, so it waits until the user asks for the list. */
export function serverPages(draft: Draft, server: DocumentOffer, connect: Connect): Page[] {
  const { name } = server;
  let report: ConnectionReport | undefined;
  const pages: Page[] = [
    (heading) =>
      askOne(heading, {
        placeholder: `Which tools of ${name} may it call?`,
        choices: SCOPES,
        chosen: draft.allowed.has(name) ? "some" : "all",
        keep(id) {
          if (!report?.connected) report = undefined;
          if (id === "all") draft.allowed.delete(name);
          else draft.allowed.set(name, draft.allowed.get(name) ?? new Set());
        },
      }),
    (heading) =>
      draft.allowed.has(name) && !report
        ? waitFor(heading, `Connecting to ${name}…`, async (token) => {
            const answer = await connect(server, token);
            if (!token.isCancellationRequested) report = answer;
          })
        : undefined,
    (heading) => {
      const allowed = draft.allowed.get(name);
      return allowed && report && askTools(heading, name, report, allowed);
    },
  ];
  return pages.map((page) => (heading) => (draft.chosen.has(`mcp:${name}`) ? page(heading) : undefined));
}
