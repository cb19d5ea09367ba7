import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import type * as vscode from "vscode";
import type { LogLine } from "../../protocol/operations.ts";
import { serviceLogged, startLocalService, stopLocalService } from "../../protocol/operations-process.ts";
import type { OperationsChoice, Readings } from "../../protocol/operations-view.ts";
import { messageOf } from "../editor/messages.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import { readService } from "./readings.ts";
import type { Service } from "./service.ts";
import { ServiceClient } from "./service-client.ts";

const KEPT_LINES = 200;

/** A project's service on loopback, in a child process that ends with the editor. */
export class LocalService implements Service, vscode.Disposable {
  readonly id: string;
  readonly label: string;
  readonly root: string;
  private readonly newProcess: () => RunnerProcess;
  private current: { process: RunnerProcess; token: string; address?: string; isStopping?: true } | undefined;
  private problem: string | undefined;
  /** Kept here, so that it can still be read once the service has ended. */
  private log: LogLine[] = [];

  constructor(root: string, newProcess: () => RunnerProcess) {
    this.id = this.root = root;
    this.label = `Local: ${basename(root)}`;
    this.newProcess = newProcess;
  }

  get address(): string | undefined {
    return this.current?.address;
  }

  /** A new one for each start. It is never written anywhere. */
  get token(): string | undefined {
    return this.current?.token;
  }

  async start(): Promise<void> {
    if (this.current) return;
    const current: NonNullable<LocalService["current"]> = {
      process: this.newProcess(),
      token: randomBytes(24).toString("hex"),
    };
    [this.current, this.problem] = [current, undefined];
    current.process.onNotification(serviceLogged, ({ text }) => this.note(text));
    try {
      current.address = await current.process.request(startLocalService, {
        root: this.root,
        token: current.token,
      });
      this.note(`Listening on ${current.address}`);
    } catch (error) {
      this.end(messageOf(error));
    }
  }

  async stop(): Promise<void> {
    const { current } = this;
    if (!current?.address || current.isStopping) return;
    current.isStopping = true;
    await current.process.request(stopLocalService, {}).finally(() => this.end());
  }

  async client(): Promise<ServiceClient> {
    const { address, token, process } = this.current ?? {};
    // Once the process has gone, anything may have taken its port.
    if (!address || !token || !process?.isRunning) throw new Error("The local service is not running.");
    return new ServiceClient(address, token);
  }

  async read(choice: OperationsChoice): Promise<Readings> {
    if (this.address && !this.current?.process.isRunning)
      this.end("The service's process ended unexpectedly.");
    const { current, problem } = this;
    const log = { value: this.log };
    if (!current) return { status: "stopped", problem, log };
    if (!current.address || current.isStopping)
      return { status: current.isStopping ? "stopping" : "starting", log };
    return { ...(await readService(await this.client(), choice)), log };
  }

  private note(text: string): void {
    this.log = [...this.log, { at: Date.now(), text }].slice(-KEPT_LINES);
  }

  private end(problem?: string): void {
    this.dispose();
    [this.current, this.problem] = [undefined, problem];
    this.note(problem ?? "Stopped.");
  }

  dispose(): void {
    this.current?.process.dispose();
  }
}
