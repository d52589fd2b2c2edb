import type { KafkaOptions } from '../../api/kafka.js';
import type { Run, RunRequest } from '../run.js';

export interface Job {
  readonly file: string;
  readonly options: KafkaOptions;
  readonly request: RunRequest;
}

/** An error keeps only these on its way between processes. */
export interface PlainError {
  readonly name: string;
  readonly message: string;
  readonly stack: string | undefined;
}

export type Reply = { readonly run: Run } | { readonly error: PlainError };

export function toPlain(error: unknown): PlainError {
  const { name = 'Error', message = String(error), stack } = Object(error);
  return { name: String(name), message: String(message), stack: typeof stack === 'string' ? stack : undefined };
}
