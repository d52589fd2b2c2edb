export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

interface OnConnection {
  /** Counts from 1 in the order in which connections opened. */
  readonly connection: number;
  readonly broker: number;
  /** The name given to `run` or `spawn`, for a connection that is a process's. */
  readonly process?: string;
  readonly clientId?: string;
}

export interface ConnectionEvent extends OnConnection {
  readonly type: 'connection';
  /** `closed` is the client's doing, and `cut` the cluster's. */
  readonly change: 'opened' | 'closed' | 'cut';
  readonly reason?: string;
}

export interface MessageEvent extends OnConnection {
  /** `applied` is the broker's own answer, and appears only where the client did not get that answer at once. */
  readonly type: 'request' | 'applied' | 'response';
  /** Who the double took the client for when it applied the request, unless that is `User:ANONYMOUS`. */
  readonly principal?: string;
  readonly api: string;
  readonly version: number;
  readonly correlationId: number;
  /** Kafka's fields at this version. Bytes are base64, batches are summarised, and ports and secrets are left out. */
  readonly body: Json;
}

export type WireEvent = ConnectionEvent | MessageEvent;
