import { hash } from "node:crypto";

/** Tied to one run and one visit, and the same after a resume. */
function stableId(runId: string, key: string, purpose: string, length: number): string {
  return hash("sha256", `${runId} ${key} ${purpose}`).slice(0, length);
}

export function callId(runId: string, key: string, number: number): string {
  return stableId(runId, key, `write ${number}`, 32);
}

export function questionId(runId: string, key: string, number: number): string {
  return stableId(runId, key, `question ${number}`, 12);
}
