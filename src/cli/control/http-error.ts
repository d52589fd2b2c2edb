import { NotFoundError } from '../../api/handles/errors.js';
import { InvalidOptionError, KafkaDoubleError, WaitTimeoutError } from '../../base/errors.js';

const STATUSES = {
  invalid: 400,
  forbidden: 403,
  'not-found': 404,
  'method-not-allowed': 405,
  conflict: 409,
  'too-large': 413,
  internal: 500,
  timeout: 504,
};

/** A refusal. Programs go by its code, and people by its message. */
export class HttpError extends Error {
  readonly status: number;

  constructor(
    readonly code: keyof typeof STATUSES,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
    this.status = STATUSES[code];
  }

  toJSON() {
    return { error: { code: this.code, message: this.message } };
  }
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof InvalidOptionError) return new HttpError('invalid', `${error.option}: ${error.problem}`);
  // Its last sentence is advice for a JavaScript test.
  if (error instanceof NotFoundError)
    return new HttpError('not-found', error.message.replace(/ Check the name, .*/, ''));
  if (error instanceof WaitTimeoutError) return new HttpError('timeout', error.message);
  if (error instanceof KafkaDoubleError) return new HttpError('conflict', error.message);
  return new HttpError('internal', String(error));
}
