export interface ServerOptions {
  /** Sets the server up, given its URL. It runs once, and must close its connections. */
  migrate?: (url: string) => unknown;
  /** Tells set-ups apart that read the same but differ, as two closures of one function do. */
  name?: string;
}

export interface PostgresOptions extends ServerOptions {
  /** SQL, or the path or URL of a `.sql` file. It runs once, before `migrate`. */
  schema?: string | URL;
}

export type RedisOptions = ServerOptions;

export interface Postgres {
  /** With the user, the password and the database. */
  readonly url: string;
  /** The test's own query, which no fault strikes. Resolves to its rows. */
  query<Row = Record<string, unknown>>(sql: string, values?: readonly unknown[]): Promise<Row[]>;
}

export type RedisValue = string | number | null | RedisValue[];

export interface Redis {
  /** With the password. */
  readonly url: string;
  /** The test's own command, which no fault strikes. */
  call<Value = RedisValue>(command: string, ...args: (string | number | Uint8Array)[]): Promise<Value>;
}
