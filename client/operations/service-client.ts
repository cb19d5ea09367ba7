import type { Json } from "../../language/json.ts";
import { MASK } from "../../protocol/events.ts";

const READ_TIMEOUT_MS = 15_000;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** The service answered, and said no. */
export class ServiceRefusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** One spelling for each address, since a token is kept under it. */
export function readAddress(text: string): { address: string } | { problem: string } {
  const url = URL.parse(text.trim());
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    return { problem: "Enter an address such as https://agents.example.com." };
  if (url.protocol === "http:" && !LOOPBACK.includes(url.hostname))
    return {
      problem:
        'Use "https://": the token would cross the network unprotected. Or forward a port to localhost.',
    };
  if (url.username || url.password || url.search || url.hash)
    return { problem: "Enter the address alone. The token is asked for next." };
  return { address: url.origin + url.pathname.replace(/\/+$/, "") };
}

/** Gives what is wrong with it, without quoting it as the error of a request would. */
export function tokenProblem(token: string): string | undefined {
  return /^[ -~]+$/.test(token)
    ? undefined
    : "Enter the token: plain letters, digits and signs, on one line.";
}

/** Speaks to one address with the token for that address. It follows no redirect, so the token goes nowhere else. */
export class ServiceClient {
  readonly address: string;
  private readonly token: string;

  constructor(address: string, token: string) {
    this.address = address;
    this.token = token;
  }

  /** It is asked without the token, which then goes to nothing that does not answer like a service. */
  async health(): Promise<"ready" | "stopping"> {
    const { answer } = await this.send("/healthz", { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
    if (answer.status === "ok") return "ready";
    if (answer.status === "stopping") return "stopping";
    throw new Error(`${this.address} does not answer like an Agent Graph service.`);
  }

  /** Empty values of the query are left out. */
  get<Answer>(path: string, query: Record<string, string> = {}): Promise<Answer> {
    const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ""));
    return this.ask(`${path}?${given.toString()}`, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
  }

  /** It has no time limit: the answer comes when the run has gone as far as it can. */
  post<Answer>(path: string, body: Record<string, Json | undefined> = {}): Promise<Answer> {
    return this.ask(path, { method: "POST", body: JSON.stringify(body) });
  }

  private async ask<Answer>(path: string, request: RequestInit): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const { status, answer } = await this.send(path, { ...request, headers });
    if (status < 300) return answer as Answer;
    const { message = `${this.address} answered ${status}.` } = (answer.error ?? {}) as { message?: unknown };
    throw new ServiceRefusal(status, String(message).replaceAll(this.token, MASK));
  }

  private async send(
    path: string,
    request: RequestInit,
  ): Promise<{ status: number; answer: Record<string, unknown> }> {
    const { address } = this;
    const response = await fetch(address + path, { ...request, redirect: "manual" }).catch((error: Error) => {
      const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new Error(`${address} cannot be reached: ${(message || code)?.replace(/\.$/, "")}.`);
    });
    const { status } = response;
    const answer: unknown = await response.json().catch(() => undefined);
    if (status >= 300 && status < 400)
      throw new Error(`${address} redirects, and a token goes only to the address that it was entered for.`);
    if (typeof answer !== "object" || answer === null)
      throw new Error(`${address} answered ${status}, but not like an Agent Graph service.`);
    return { status, answer: answer as Record<string, unknown> };
  }
}
