export type Parameter = string | number | null;

export interface Queries {
  /** Parameters are written `?`. */
  query<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]>;
}

/** What the store needs of a SQL dialect. */
export interface Database extends Queries {
  /** The column type of a primary key that counts up by itself. */
  readonly serial: string;
  /** Excludes other writers. With `durable`, the commit survives a loss of power. */
  transaction<Result>(work: (queries: Queries) => Promise<Result>, durable?: boolean): Promise<Result>;
  schemaVersion(queries: Queries): Promise<number>;
  setSchemaVersion(queries: Queries, version: number): Promise<void>;
  close(): Promise<void>;
}
