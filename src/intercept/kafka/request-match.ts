import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import type { Link } from '../../history/traffic.js';
import { API_NAMES, type Request, type Response } from '../../kafka/protocol/apis.js';
import {
  type Criteria,
  checkMatch,
  differenceIn,
  type MatchHost,
  scopeDifference,
  whereDifference,
} from '../rules/match.js';
import type { ApiSelector, SeenRequest } from '../rules/types.js';
import { type Part, SCOPE_KEYS, scopeKeysOf, type TopicNames, withTopicNames } from './parts/parts.js';

/** A request on its connection, with the broker's response once there is one. */
export interface Exchange {
  readonly link: Link;
  readonly request: Request;
  readonly response?: Response | undefined;
  /** All that it asks for, which for an incremental fetch is more than it names. */
  parts(): readonly Part[];
}

/** Refuses an unknown API, and a match that none of its requests could meet. */
export function checkRequestMatch(api: ApiSelector, match: unknown, host: MatchHost): Criteria {
  if (api !== '*' && !API_NAMES.includes(api)) {
    const meant = typeof api === 'string' ? nearest(api, API_NAMES) : undefined;
    const hint = meant ? `Did you mean '${meant}'?` : "Name one, such as 'Produce'.";
    throw new InvalidOptionError('api', `Kafka has no API ${inspect(api)}. ${hint}`);
  }
  const named = api === '*' ? new Set(SCOPE_KEYS) : scopeKeysOf(api);
  const scopeKeys = SCOPE_KEYS.filter((key) => named.has(key));
  const keys = [...scopeKeys, 'clientId', 'process', 'broker', 'where', 'skip', 'times'] as const;
  return checkMatch(match, api === '*' ? 'requests' : `${api} requests`, keys, host);
}

/** Why a request of the right API does not meet the criteria, or nothing if it does. */
export function requestDifference(criteria: Criteria, exchange: Exchange, topicNames: TopicNames): string | undefined {
  const { link, request, response } = exchange;
  const sender = { process: link.process, broker: link.broker, clientId: request.clientId ?? undefined };
  return (
    differenceIn(criteria, sender, ['process', 'clientId', 'broker']) ??
    scopeDifference(criteria, exchange.parts()) ??
    whereDifference(criteria, () => [seenRequest(request, topicNames), response?.body])
  );
}

export function seenRequest(request: Request, topicNames: TopicNames): SeenRequest {
  const { api, version: apiVersion, clientId } = request;
  return { api, apiVersion, clientId, ...withTopicNames(request, topicNames) } as SeenRequest;
}

export function describeExchange({ link, request }: Exchange): string {
  const sender = link.process ?? (request.clientId ? `client ${inspect(request.clientId)}` : 'a client');
  return `${request.api} from ${sender} to broker ${link.broker}`;
}
