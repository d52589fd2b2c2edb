export type RegistryOperation =
  'register' | 'lookup' | 'getSchema' | 'getVersion' | 'list' | 'delete' | 'compatibility' | 'config' | 'mode';

export interface RegistryRequest {
  readonly operation: RegistryOperation;
  readonly method: string;
  /** With its query. */
  readonly path: string;
  /** The subject or the schema id that the path names. */
  readonly subject?: string;
  readonly id?: number;
  readonly body?: unknown;
  /** For a request from a process that `run` started. */
  readonly process?: string;
}
