import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { CALL_PROTOCOLS } from '../../base/events/call-events.js';
import { nearest } from '../../base/nearest.js';
import { API_NAMES, type Response } from '../../kafka/protocol/apis.js';
import type { MatchHost } from '../rules/host.js';
import { type Criteria, checkMatch, difference, differenceIn, whereDifference } from '../rules/match.js';
import type { ApiSelector, SeenRequest } from '../rules/types.js';
import type { KafkaOperation } from './operation.js';
import { SCOPE_KEYS, type Scope, scopeKeysOf, withTopicNames } from './parts/parts.js';
import { recordKeys } from './record-keys.js';

const SHOWN_KEYS = 3;

/** Refuses an unknown API, and a match that none of its requests could meet. `withRecords` may be matched by key. */
export function checkRequestMatch(
  api: ApiSelector,
  match: unknown,
  host: MatchHost,
  withRecords: readonly ApiSelector[] = [],
): Criteria {
  if (api !== '*' && !API_NAMES.includes(api)) {
    const meant = typeof api === 'string' ? nearest(api, [...API_NAMES, ...CALL_PROTOCOLS]) : undefined;
    const hint = meant ? `Did you mean '${meant}'?` : "Name one, such as 'Produce'.";
    throw new InvalidOptionError('api', `Kafka has no API ${inspect(api)}. ${hint}`);
  }
  const named = api === '*' ? new Set(SCOPE_KEYS) : scopeKeysOf(api);
  const scopeKeys = SCOPE_KEYS.filter((key) => named.has(key));
  const keys = [
    ...scopeKeys,
    ...(withRecords.includes(api) ? (['key'] as const) : []),
    'clientId',
    'process',
    'broker',
    'where',
    'skip',
    'times',
  ] as const;
  return checkMatch(match, api === '*' ? 'requests' : `${api} requests`, keys, host);
}

/** Why a request of the right API does not meet the criteria, or nothing if it does. */
export function requestDifference(
  criteria: Criteria,
  operation: KafkaOperation,
  response?: Response,
): string | undefined {
  const { link, request } = operation;
  const sender = { process: link.process, broker: link.broker, clientId: request.clientId ?? undefined };
  return (
    differenceIn(criteria, sender, ['process', 'clientId', 'broker']) ??
    scopeDifference(criteria, operation.parts()) ??
    keyDifference(criteria, operation, response) ??
    whereDifference(criteria, () => [seenRequest(operation), response?.body])
  );
}

export function seenRequest({ request, topicNames }: KafkaOperation): SeenRequest {
  const { api, version: apiVersion, clientId } = request;
  return { api, apiVersion, clientId, ...withTopicNames(request, topicNames) } as SeenRequest;
}

function keyDifference(criteria: Criteria, operation: KafkaOperation, response?: Response): string | undefined {
  if (criteria.key === undefined) return undefined;
  const [keys, wanted] = [recordKeys(operation, response, criteria), Buffer.from(criteria.key)];
  return keys.some((key) => key.equals(wanted))
    ? undefined
    : difference('key', keys.slice(0, SHOWN_KEYS).map(String), criteria.key);
}

/** Why none of the parts is in scope. */
function scopeDifference(scope: Scope, parts: readonly Scope[]): string | undefined {
  let left = parts;
  for (const key of SCOPE_KEYS) {
    if (scope[key] === undefined) continue;
    const values = left.map((part) => part[key]);
    left = left.filter((part) => part[key] === scope[key]);
    if (left.length === 0) return difference(key, values, scope[key]);
  }
  return undefined;
}
