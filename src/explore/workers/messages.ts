import type { Kafka, KafkaOptions } from '../../api/kafka.js';
import { partsOf } from '../findings/error-parts.js';
import type { Run, RunRequest } from '../run.js';

/** A scenario's file, and how its workers are started. */
export interface WorkerSetup {
  readonly path: string;
  /** Node's flags, besides those that this process has for loading. */
  readonly execArgv?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** For a file whose export `prepare` makes the scenario from this, once in each worker. */
  readonly data?: unknown;
  /** Set where no author has prepared the cluster, so that it is to be given what the app turns out to need. */
  readonly learnsPrerequisites?: boolean;
}

export type WorkerScenario = (kafka: Kafka, request: RunRequest) => Promise<void>;

export interface Job {
  readonly file: string;
  /** Only in a worker's first job. */
  readonly data: unknown;
  readonly options: KafkaOptions;
  readonly request: RunRequest;
}

/** An error keeps only these on its way between processes. */
export interface PlainError {
  /** The messages of those that it stands for. */
  readonly errors?: string[] | undefined;
  readonly name: string;
  readonly message: string;
  readonly stack: string | undefined;
}

export type Reply = { readonly run: Run } | { readonly error: PlainError };

export function toPlain(error: unknown): PlainError {
  const { name = 'Error', message = String(error), stack } = Object(error);
  const text = typeof stack === 'string' ? stack : undefined;
  return { name: String(name), message: String(message), stack: text, errors: partsOf(error) };
}
