import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import type { CallProtocol } from '../../base/events/call-events.js';
import { GRPC_CODES } from '../http/errors.js';
import { DROPPED } from './call.js';

interface Errors {
  readonly expected: string;
  accepts(error: unknown): boolean;
}

const isBetween = (error: unknown, least: number, most: number) =>
  Number.isInteger(error) && Number(error) >= least && Number(error) <= most;
const isLike = (error: unknown, pattern: RegExp) => typeof error === 'string' && pattern.test(error);
const NONE: Errors = {
  expected: 'no error, since only the server can make one. Use disconnect()',
  accepts: () => false,
};

const ERRORS: Record<CallProtocol, Errors> = {
  http: {
    expected: "a status from 400 to 599, or for gRPC a name such as 'UNAVAILABLE'",
    accepts: (error) => isBetween(error, 400, 599) || GRPC_CODES.indexOf(error as string) > 0,
  },
  postgres: { expected: "an SQLSTATE as text, such as '40001'", accepts: (error) => isLike(error, /^[\dA-Z]{5}$/) },
  mysql: { expected: "an error's number, such as 1213", accepts: (error) => isBetween(error, 1000, 65_534) },
  redis: { expected: "an error's first word, such as 'READONLY'", accepts: (error) => isLike(error, /^[A-Z]+$/) },
  mongodb: NONE,
  tcp: NONE,
};

export function isCallError(protocol: CallProtocol, error: unknown): boolean {
  return error === DROPPED || ERRORS[protocol].accepts(error);
}

/** Throws for an error that no server of this protocol can give. */
export function checkCallError(protocol: CallProtocol, error: unknown): void {
  if (isCallError(protocol, error)) return;
  throw new InvalidOptionError('fail', `expected ${ERRORS[protocol].expected}, but got ${inspect(error)}`);
}
