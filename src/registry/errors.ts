import { KafkaDoubleError } from '../base/errors.js';

/** Confluent's error codes, by what they mean. The first three digits are the HTTP status. */
export const CODES = {
  subjectNotFound: 40401,
  versionNotFound: 40402,
  schemaNotFound: 40403,
  subjectSoftDeleted: 40404,
  subjectNotSoftDeleted: 40405,
  versionSoftDeleted: 40406,
  versionNotSoftDeleted: 40407,
  noSubjectConfig: 40408,
  noSubjectMode: 40409,
  incompatibleSchema: 40901,
  invalidSchema: 42201,
  invalidVersion: 42202,
  invalidCompatibility: 42203,
  invalidMode: 42204,
  notPermitted: 42205,
  referenceExists: 42206,
  invalidSubject: 42208,
} as const;

/** What the registry refuses. `code` is Confluent's `error_code`, or a bare HTTP status. */
export class RegistryError extends KafkaDoubleError {
  override name = 'RegistryError';
  readonly status: number;

  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
    this.status = statusOf(code);
  }
}

export function statusOf(code: number): number {
  return code > 999 ? Math.floor(code / 100) : code;
}

export function messageOf(error: unknown): string {
  return String((error as Error | undefined)?.message ?? error);
}
