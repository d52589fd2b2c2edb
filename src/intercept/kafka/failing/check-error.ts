import { inspect } from 'node:util';
import { InvalidOptionError } from '../../../base/errors.js';
import { nearest } from '../../../base/nearest.js';
import { stableVersions } from '../../../kafka/protocol/apis.js';
import { type ErrorName, Errors } from '../../../kafka/protocol/error-codes.js';
import type { ApiSelector } from '../../rules/types.js';
import type { Scope } from '../parts/parts.js';
import { carrierOf } from './carrier.js';

export function checkErrorName(error: ErrorName): void {
  if (error === 'NONE') throw new InvalidOptionError('error', 'NONE means success, so it cannot fail anything');
  if (typeof error === 'string' && Object.hasOwn(Errors, error)) return;
  const names = Object.keys(Errors).filter((name) => name !== 'NONE');
  const byCode = Object.entries(Errors).find(([, code]) => code === (error as unknown))?.[0];
  const meant = typeof error === 'string' ? nearest(error, names) : byCode;
  const hint = meant ? `Did you mean '${meant}'?` : "Name one, such as 'NOT_LEADER_OR_FOLLOWER'.";
  throw new InvalidOptionError('error', `Kafka has no error named ${inspect(error, false, 0)}. ${hint}`);
}

/** Refuses an error that no response in this scope could carry. */
export function checkError(api: ApiSelector, error: ErrorName, scope: Scope): void {
  checkErrorName(error);
  if (api === '*') {
    if ((scope.topic ?? scope.group ?? scope.transactionalId) !== undefined) return;
    throw new InvalidOptionError(
      'api',
      `no error means the same to every API. Name the one that answers ${error}, or match a topic, group or transactionalId`,
    );
  }
  const [first, last] = stableVersions(api);
  for (let version = first; version <= last; version++) if (carrierOf(api, version, error, scope)) return;
  throw new InvalidOptionError('error', `no ${api} response has a field for ${error}. Use disconnect() or drop()`);
}
