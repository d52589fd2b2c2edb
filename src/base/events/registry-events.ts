/** The schema registry answered a client. */
export interface RegistryEvent {
  readonly type: 'registry';
  /** For a request from a process that `run` started. */
  readonly process?: string;
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly status: number;
  /** Confluent's `error_code`. */
  readonly errorCode?: number;
}
