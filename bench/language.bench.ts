import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { CompletionList, PublishDiagnosticsParams, Range } from "vscode-languageserver";
import { removeFolder, temporaryFolder } from "../scripts/support/folders.ts";
import type { LanguageClient } from "../scripts/support/language-client.ts";
import { residentMegabytes, SERVERS, type Server, start } from "./language/servers.ts";
import { workflowOf } from "./language/workflow.ts";
import { type Benchmark, type Comparison, interleaved, medians, timed } from "./support/comparison.ts";

const ROUNDS = 15;
const peerName = "yaml-language-server";

interface Session {
  server: Server;
  client: LanguageClient;
  path: string;
}

function verify({ messages }: Server, { diagnostics }: PublishDiagnosticsParams): void {
  assert.equal(diagnostics.length, messages.length, JSON.stringify(diagnostics.slice(0, 5)));
  for (const [index, message] of messages.entries())
    assert.match(diagnostics[index]?.message as string, message);
}

async function open(server: Server, folder: string, text: string): Promise<Session> {
  const client = await start(server, folder);
  const path = join(folder, "tickets.agent.yaml");
  verify(server, await client.open(path, text));
  return { server, client, path };
}

function caret(line: number, character: number): Range {
  return { start: { line, character }, end: { line, character } };
}

/** Types a letter into a prompt. Every step stays valid, so that no check is spared. */
async function editToDiagnostics({ server, client, path }: Session, line: number): Promise<number> {
  const [time, published] = await timed(() => client.change(path, { range: caret(line, 8), text: "x" }));
  verify(server, published);
  return time;
}

/** Begins a key on a new line, asks for its completions at once, and takes the line away again. */
async function editToCompletion({ server, client, path }: Session, line: number): Promise<number> {
  const position = { line, character: 7 };
  const checked = client.change(path, { range: caret(line, 0), text: "      t\n" });
  const [time, { items }] = await timed(() => client.ask<CompletionList>("completion", path, { position }));
  assert.ok(items.some(({ label }) => label === "temperature"));
  await checked;
  const range = { start: { line, character: 0 }, end: { line: line + 1, character: 0 } };
  verify(server, await client.change(path, { range, text: "" }));
  return time;
}

async function editing(folder: string, text: string, steps: number): Promise<[Comparison, Comparison]> {
  const prompts = text.split("\n").flatMap((line, index) => (line.includes("Ticket from") ? index : []));
  const promptOf = (round: number): number =>
    prompts[Math.floor((round / ROUNDS) * prompts.length)] as number;
  const sessions = {
    ours: await open(SERVERS.ours, folder, text),
    peer: await open(SERVERS.peer, folder, text),
  };
  const edits = await interleaved(ROUNDS, sessions, (side, round) =>
    editToDiagnostics(side, promptOf(round)),
  );
  const completions = await interleaved(ROUNDS, sessions, (side, round) =>
    editToCompletion(side, promptOf(round) - 1),
  );
  await Promise.all([sessions.ours.client.stop(), sessions.peer.client.stop()]);
  const size = `${steps.toLocaleString("en-US")} steps`;
  const goal = steps >= 200 ? 5 : undefined;
  return [
    { work: `Edit to diagnostics, ${size}`, peerName, unit: "ms", goal: 10, ...medians(edits) },
    { work: `Completion after an edit, ${size}`, peerName, unit: "ms", goal, ...medians(completions) },
  ];
}

async function starting(folder: string, text: string): Promise<Comparison[]> {
  const starts = await interleaved(ROUNDS, SERVERS, async (server) => {
    const [time, { client }] = await timed(() => open(server, folder, text));
    const memory = await residentMegabytes(client);
    await client.stop();
    return { time, memory };
  });
  const [times, memories] = [medians(starts, ({ time }) => time), medians(starts, ({ memory }) => memory)];
  return [
    { work: "Start to first diagnostics, 200 steps", peerName, unit: "ms", goal: 2, ...times },
    { work: "Resident memory by then", peerName, unit: "MB", goal: 1, ...memories },
  ];
}

export const benchmark: Benchmark = async () => {
  const folder = await temporaryFolder();
  const saved = async (steps: number): Promise<string> => {
    const text = workflowOf(steps);
    await writeFile(join(folder, "tickets.agent.yaml"), text);
    return text;
  };
  try {
    const rows: [edit: Comparison, completion: Comparison][] = [];
    for (const steps of [20, 200, 2000]) rows.push(await editing(folder, await saved(steps), steps));
    const starts = await starting(folder, await saved(200));
    return [...rows.map(([edit]) => edit), ...rows.map(([, completion]) => completion), ...starts];
  } finally {
    await removeFolder(folder);
  }
};
