import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { Failure } from "../failure.ts";
import { answerTooLarge, MOST_ANSWER_BYTES } from "../http/send.ts";
import { type Child, type Command, describeExit, startProcess } from "../processes/start.ts";
import type { Wire } from "./wire.ts";

/** The SDK's own transport ends only the process that it started, which for `npx` is not the server. */
export class StdioWire implements Wire, Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  failure: Failure | undefined;
  readonly transport: Transport = this;
  private readonly child: Child;
  private readonly who: string;
  private readonly buffer = new ReadBuffer({ maxBufferSize: MOST_ANSWER_BYTES });

  private constructor(who: string, child: Child) {
    this.who = who;
    this.child = child;
  }

  static async open(who: string, command: Command): Promise<StdioWire> {
    return new StdioWire(who, await startProcess(command));
  }

  async start(): Promise<void> {
    this.child.stdout.on("data", (piece: Buffer) => this.read(piece));
    void this.child.ended.then((exit) => {
      const said = this.child.lastErrorOutput();
      const message = `${this.who} ended with ${describeExit(exit)}.${said && ` Its last output:\n${said}`}`;
      this.failure ??= new Failure("resource_unavailable", message, { cause: "server_error" });
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    return this.child.close();
  }

  private read(piece: Buffer): void {
    if (this.failure) return;
    try {
      this.buffer.append(piece);
    } catch {
      this.failure = answerTooLarge();
      void this.close();
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers log to their output, though the protocol forbids it.
      }
    }
  }
}
