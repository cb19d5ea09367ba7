import type { Failure } from "../failure.ts";

/** Where the values of `${…}` come from. */
export interface Variables {
  get(name: string): string | undefined;
  /** Throws `unset` for a variable that has no value. */
  expand(text: string): string;
  unset(name: string): Failure;
  /** Masks a credential that the run came by on its way. */
  hide(credential: string): void;
}
