import { type EventOf, type Json, type RunEvent, SUPERVISOR } from "../../protocol/events.ts";
import type { RunState } from "../../protocol/run-state.ts";

export type LogEntry =
  | { type: "turn"; number: number; text: string; calls: { name: string; arguments: string }[] }
  | { type: "verdict"; text: string }
  | EventOf<"agent.controlled">;

export interface AgentLog {
  /** The first request. Later ones hold only what is new, which is the tools' answers. */
  prompt: Json | undefined;
  entries: LogEntry[];
  turns: number;
  /** A turn has been asked for, and has not yet been answered. */
  isThinking: boolean;
}

/** The parts of a model's call that are read here. Other calls, such as for a server's tools, lack them. */
type ModelRequest = { messages?: Json; judging?: boolean } | null | undefined;
type ModelResponse = { text?: string; calls?: { name: string; arguments: string }[] } | null | undefined;

/** What each tool-calling agent said, called and was told, in order. */
export class AgentLogs {
  /** What the supervisor did, in words. */
  readonly supervised: string[] = [];
  private readonly logs = new Map<string, AgentLog>();

  of(key: string): AgentLog | undefined {
    return this.logs.get(key);
  }

  apply(event: RunEvent, { liveAgents, visits }: RunState): void {
    if (!("key" in event) || !liveAgents.has(event.key)) return;
    const log = this.logs.get(event.key) ?? { prompt: undefined, entries: [], turns: 0, isThinking: false };
    this.logs.set(event.key, log);
    if (event.type === "agent.controlled") {
      log.entries.push(event);
      // A called workflow has a supervisor of its own.
      if (event.by === SUPERVISOR && !event.step.includes("/"))
        this.supervised.push(`${event.action} ${event.step}: ${event.message}`);
    }
    const request = visits.get(event.key)?.request as ModelRequest;
    if (request?.messages === undefined) return;
    if (event.type === "call.started") {
      log.prompt ??= event.request;
      log.isThinking = !request.judging;
    } else if (event.type === "call.finished") {
      log.isThinking = false;
      const { text, calls = [] } = (event.response as ModelResponse) ?? {};
      if (text === undefined) return;
      log.entries.push(
        request.judging ? { type: "verdict", text } : { type: "turn", number: ++log.turns, text, calls },
      );
    }
  }
}
