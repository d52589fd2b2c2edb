import { STATUS_CODES } from 'node:http';
import type { Failure, Phase } from '../operation.js';

/** By number. */
export const GRPC_CODES = (
  'OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED ' +
  'RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED'
).split(' ');

/** An overloaded server refuses a request. A gateway gives up on one that the server then applies. */
export const TRANSIENT_STATUSES: Record<Phase, readonly number[]> = { before: [503, 429], after: [504], answered: [] };
export const TRANSIENT_GRPC_CODES: Record<Phase, readonly string[]> = {
  before: ['UNAVAILABLE', 'RESOURCE_EXHAUSTED'],
  after: ['DEADLINE_EXCEEDED'],
  answered: [],
};

export interface ErrorResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

/** A gRPC error is a response of headers alone. */
export function errorResponse({ error, message }: Failure): ErrorResponse {
  if (typeof error === 'string') {
    const status = { 'grpc-status': String(GRPC_CODES.indexOf(error)), 'grpc-message': encodeURI(message ?? error) };
    return { status: 200, headers: { 'content-type': 'application/grpc', ...status }, body: '' };
  }
  const body = JSON.stringify({ message: message ?? STATUS_CODES[error] });
  const headers = {
    'content-type': 'application/json',
    'content-length': String(Buffer.byteLength(body)),
    ...(TRANSIENT_STATUSES.before.includes(error) && { 'retry-after': '1' }),
  };
  return { status: error, headers, body };
}
