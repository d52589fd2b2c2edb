import type { CallProtocol } from '../../base/events/call-events.js';
import type { Failure, Phase } from '../operation.js';

/** The error that stands for a connection that breaks. */
export const DROPPED = 'ECONNRESET';

export interface SeenHttpCall {
  readonly method: string;
  /** Without the query. */
  readonly path: string;
  readonly query: string;
  /** Without the port. */
  readonly host: string;
  /** By their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** What had been written of it, as text. */
  readonly body: string;
}

export interface SeenSqlCall {
  /** As it was sent. */
  readonly statement: string;
  /** Those of a prepared statement of PostgreSQL, as text. */
  readonly values: readonly (string | null)[];
}

export interface SeenRedisCall {
  /** In upper case. */
  readonly command: string;
  readonly keys: readonly string[];
  readonly args: readonly string[];
}

export interface SeenMongoCall {
  readonly command: string;
  readonly collection: string | undefined;
}

/** What a rule sees of a call, by its protocol. */
export interface SeenCalls {
  http: SeenHttpCall;
  postgres: SeenSqlCall;
  mysql: SeenSqlCall;
  redis: SeenRedisCall;
  mongodb: SeenMongoCall;
  tcp: { readonly bytes: Uint8Array };
}

/** What a request asks, as its protocol's adapter has read it. */
export interface Call {
  readonly protocol: CallProtocol;
  /** Its kind, such as "INSERT" or "POST". It holds nothing that differs between runs. */
  readonly verb: string;
  /** As the user would say it. It holds no secret. */
  readonly label: string;
  /** The same for calls that differ only in their values. */
  readonly shape: string;
  /** The same for calls that do not differ at all. */
  readonly content: string;
  readonly writes: boolean;
  /** Set for an export of traces or metrics, which is no work of the app's. */
  readonly isTelemetry?: boolean;
  /** SQL without its literals. */
  readonly statement?: string;
  /** The host that it names, where servers of its kind go by that. */
  readonly host?: string;
  /** For HTTP: as much of its body as has been written. */
  readonly body?: () => Buffer;
  /** One, or each of those that it applies together. A rule needs to match only one. */
  seen(): readonly SeenCalls[CallProtocol][];
  /** What a healthy server may answer, besides dropping the connection. */
  transientErrors(phase: Phase): readonly Failure['error'][];
}

/** What came of a call. */
export interface Result {
  /** For a timeline, such as "1 row". It holds no value. */
  readonly outcome: string;
  readonly isError: boolean;
  /** Set where it hands the caller work, such as rows that it has claimed. It differs for different work. */
  readonly taken?: string | undefined;
  /** Set for an error that depends on what the server has cached, and that the client answers by asking again. */
  readonly isRetried?: boolean;
}
