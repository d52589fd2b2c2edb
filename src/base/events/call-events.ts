export const CALL_PROTOCOLS = ['http', 'postgres', 'mysql', 'redis', 'mongodb', 'tcp'] as const;
export type CallProtocol = (typeof CALL_PROTOCOLS)[number];

/** A step in a simulated process's call to a server other than Kafka. It holds no value, header, query or password. */
export interface CallEvent {
  readonly type: 'call';
  /** The same for each step of one call. */
  readonly call: number;
  /** `applied`: the server has answered. `answered`: an answer is on its way to the process. `cut`: none will come. */
  readonly change: 'sent' | 'applied' | 'answered' | 'cut';
  readonly process: string;
  readonly protocol: CallProtocol;
  /** Such as "PostgreSQL", or a host's name. */
  readonly server: string;
  /** Such as "INSERT invoices" or "POST /charges". */
  readonly label: string;
  readonly writes: boolean;
  /** With `sent`: the SQL, with a `?` for each literal. */
  readonly statement?: string;
  /** Such as "1 row", "201" or "READONLY". */
  readonly outcome?: string;
  readonly isError?: true;
  /** It repeats earlier calls, as a poll does, and has brought no news so far. */
  readonly idle?: true;
}
