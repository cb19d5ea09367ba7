import { UserError } from "../../language/problems.ts";

export type Parameter = string | number | null;

export interface Queries {
  /** Parameters are written `?`. */
  query<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]>;
}

export interface Transaction extends Queries {
  /** Waits for any other transaction that has taken this name. What is read after it is current. */
  lock(name: string): Promise<void>;
}

/**
 * What the store needs of a SQL dialect. A worker whose connection broke does its work again, even if that was
 * committed, so a statement or a transaction must be safe to repeat.
 */
export interface Database extends Queries {
  /** Other machines use it too, and transactions run side by side. */
  readonly isShared: boolean;
  /** The column type of a primary key that counts up by itself. */
  readonly serial: string;
  /** The column type of text that sorts by its bytes. */
  readonly exactText: string;
  /** With `durable`, the commit survives a loss of power. */
  transaction<Result>(work: (queries: Transaction) => Promise<Result>, durable?: boolean): Promise<Result>;
  schemaVersion(queries: Queries): Promise<number>;
  setSchemaVersion(queries: Queries, version: number): Promise<void>;
  close(): Promise<void>;
}

/** The database cannot be reached for now. A change that was under way may have been made. */
export class StoreUnavailable extends UserError {
  constructor(cause: string) {
    super(`The database cannot be reached: ${cause.replace(/\.$/, "")}.`);
  }
}
