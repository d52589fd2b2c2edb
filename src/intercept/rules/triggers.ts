import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import type { Step } from '../../base/steps.js';
import { checkRequestMatch, requestDifference, seenRequest } from '../kafka/request-match.js';
import type { Phase, Transit } from '../kafka/transit.js';
import type { Trigger } from './armed-rule.js';
import type { FaultHost, Victim } from './fault-host.js';
import { checkMatch, differenceIn, formatArguments, type MatchKey, whereDifference } from './match.js';
import type { ApiSelector, SeenPoint, SeenRequest, StepName } from './types.js';
import type { Occasion } from './verbs.js';

/** A process at a point, or a broker at a step. */
export interface Stop<Seen> extends Occasion {
  readonly seen: Seen;
  readonly actor: Victim;
}

const STEP_KEYS: Record<StepName, readonly MatchKey[]> = {
  'txn-markers': ['broker', 'transactionalId', 'topic', 'partition'],
  'coordinator-load': ['broker', 'topic', 'partition'],
  metadata: ['broker'],
};

export function requestTrigger(
  host: FaultHost,
  phase: Phase,
  api: ApiSelector,
  match: unknown,
): Trigger<Transit, SeenRequest> {
  const criteria = checkRequestMatch(api, match, host);
  const topicNames = (id: string) => host.history.topicName(id);
  return {
    text: `${phase === 'request' ? 'onRequest' : 'onResponse'}(${formatArguments(api, criteria)})`,
    criteria,
    concerns: ({ request }) => api === '*' || request.api === api,
    difference: (transit) => requestDifference(criteria, transit, topicNames),
    describe: ({ description }) => description,
    seen: ({ request }) => seenRequest(request, topicNames),
    processOf: ({ link }) => link.process,
    absence() {
      const sent = host.history.events().flatMap((event) => (event.type === 'request' ? [event.api] : []));
      const what = api === '*' ? 'request' : `${api} request`;
      return absence(`No ${what} ${phase === 'request' ? 'came' : 'was answered'}`, 'Clients sent', sent);
    },
  };
}

export function pointTrigger(host: FaultHost, name: string, match: unknown): Trigger<Stop<SeenPoint>, SeenPoint> {
  if (typeof name !== 'string' || name === '') {
    throw new InvalidOptionError('name', `expected the name that the app gives crashPoint, but got ${inspect(name)}`);
  }
  return stopTrigger(host, 'onPoint', name, match, ['process'], () => {
    const passed = host.history.events().flatMap((event) => (event.type === 'point' ? [inspect(event.name)] : []));
    return absence(`No process reached crashPoint(${inspect(name)})`, 'Processes passed', passed);
  });
}

export function stepTrigger(host: FaultHost, name: StepName, match: unknown): Trigger<Stop<Step>, Step> {
  if (!Object.hasOwn(STEP_KEYS, name)) {
    const names = Object.keys(STEP_KEYS).map((known) => inspect(known));
    throw new InvalidOptionError('step', `expected one of ${names.join(', ')}, but got ${inspect(name)}`);
  }
  host.requireDouble(`onStep('${name}')`);
  return stopTrigger(host, 'onStep', name, match, STEP_KEYS[name], () => absence('No broker took that step', '', []));
}

function stopTrigger<Seen extends SeenPoint | Step>(
  host: FaultHost,
  method: string,
  name: string,
  match: unknown,
  keys: readonly MatchKey[],
  absent: () => string,
): Trigger<Stop<Seen>, Seen> {
  const criteria = checkMatch(match, `${method}(${inspect(name)})`, [...keys, 'where', 'skip', 'times'], host);
  return {
    text: `${method}(${formatArguments(name, criteria)})`,
    criteria,
    concerns: ({ seen }) => seen.name === name,
    difference: ({ seen }) => differenceIn(criteria, seen, keys) ?? whereDifference(criteria, () => [seen]),
    describe: ({ description }) => description,
    seen: ({ seen }) => seen,
    processOf: ({ actor }) => ('process' in actor ? actor.process : undefined),
    absence: absent,
  };
}

function absence(statement: string, lead: string, others: readonly string[]): string {
  const instead = others.length === 0 ? '' : ` ${lead}, since the start: ${[...new Set(others)].join(', ')}.`;
  return `${statement} after the rule was made.${instead}`;
}
