import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { expectsResponse } from '../../kafka/protocol/apis.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import type { Detainee, Verb } from '../rules/armed-rule.js';
import type { FaultHost } from '../rules/fault-host.js';
import type { ApiSelector } from '../rules/types.js';
import { checkError, checkErrorName } from './failing/check-error.js';
import { type Failure, failureObstacle } from './failing/error-answer.js';
import { failRequest, failResponse } from './failing/fail.js';
import type { Scope } from './parts/parts.js';
import type { Silences } from './silences.js';
import type { Transit } from './transit.js';

export function disconnect(): Verb<Transit> {
  return { text: 'disconnect()', act: ({ passage, request }) => passage.disconnect(`a fault at ${request.api}`) };
}

export function drop(silences: Silences): Verb<Transit> {
  return {
    text: 'drop()',
    obstacle: ({ phase, request }) =>
      phase === 'response' && !expectsResponse(request) ? 'with acks=0 there is no response to drop' : undefined,
    act: ({ link, request, passage }) => silences.swallow(link, request, passage),
  };
}

export function fail(host: FaultHost, api: ApiSelector, scope: Scope, error: ErrorName): Verb<Transit> {
  checkError(api, error, scope);
  return {
    text: `fail(${inspect(error)})`,
    obstacle: (transit) => failureObstacle(transit.request, failureOf(host, transit, scope, error)),
    act: (transit) => applyFailure(transit, failureOf(host, transit, scope, error)),
  };
}

export function transitDetainee(host: FaultHost, transit: Transit, scope: Scope): Detainee {
  return {
    proceed: () => transit.proceed(),
    matters: () => transit.phase === 'request' || transit.link.isOpen,
    prepareFailure(error) {
      checkErrorName(error);
      const failure = failureOf(host, transit, scope, error);
      const obstacle = failureObstacle(transit.request, failure);
      if (obstacle) throw new InvalidOptionError('fail', `${transit.description} cannot be failed: ${obstacle}`);
      return () => applyFailure(transit, failure);
    },
  };
}

function failureOf({ history }: FaultHost, transit: Transit, scope: Scope, error: ErrorName): Failure {
  return { error, scope, parts: transit.parts(), topicNames: (id) => history.topicName(id) };
}

function applyFailure({ phase, request, response, passage }: Transit, failure: Failure): void {
  if (phase === 'request') failRequest(request, passage, failure);
  else failResponse(request, response, passage, failure);
}
