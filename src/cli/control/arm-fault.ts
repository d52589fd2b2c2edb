import { checkChoice, invalid, isObject } from '../../api/handles/arguments.js';
import type { Duration } from '../../base/duration.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { ArmedRule } from '../../intercept/rules/armed-rule.js';
import type { ApiSelector, Fault, Interruption, Rule, StepName } from '../../intercept/rules/types.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import { type Call, withoutNulls } from './router.js';
import type { ServedCluster } from './served-cluster.js';

export const FAULT_FIELDS = ['on', 'api', 'step', 'match', 'action', 'error', 'by', 'victim'];

const STEP_ACTIONS = ['hold', 'delay', 'crash'];
const ACTIONS = ['fail', 'drop', 'disconnect', ...STEP_ACTIONS];
const ACTION_OF_FIELD = { error: 'fail', by: 'delay', victim: 'crash' };

export type WatchedRule = Rule & Pick<ArmedRule<never>, 'complaint' | 'isArmed'>;

/** Makes the rule that a JSON description stands for. The rules themselves check names, matches and durations. */
export function armFault({ kafka, status }: ServedCluster, fields: Call['fields']): WatchedRule {
  checkShape(fields);
  const { on, api, step, action, error, by, victim } = fields;
  const { brokerIds } = status;
  // No sender can be crashed from here, so a request's victim must be named.
  if (action === 'crash' && (on !== 'step' || victim !== undefined) && !brokerIds.some((id) => id === victim)) {
    throw invalid('victim', `the id of the broker to crash (${brokerIds.join(', ')})`, victim);
  }
  const match = readMatch(fields.match);
  const place: Interruption =
    on === 'step'
      ? kafka.onStep(step as StepName, match)
      : kafka[on === 'request' ? 'onRequest' : 'onResponse'](api as ApiSelector, match);
  const verbs: Record<string, () => Rule> = {
    fail: () => (place as Fault).fail(error as ErrorName),
    drop: () => (place as Fault).drop(),
    disconnect: () => (place as Fault).disconnect(),
    hold: () => place.hold(),
    delay: () => place.delay(by as Duration),
    crash: () => place.crash(victim === undefined ? undefined : kafka.broker(Number(victim))),
  };
  try {
    return verbs[String(action)]?.() as WatchedRule;
  } catch (cause) {
    throw cause instanceof InvalidOptionError && cause.option === 'delay'
      ? new InvalidOptionError('by', cause.problem)
      : cause;
  }
}

function checkShape(fields: Call['fields']): void {
  const { on, action } = fields;
  checkChoice('on', on, ['request', 'response', 'step']);
  const [needed, other] = on === 'step' ? ['step', 'api'] : ['api', 'step'];
  if (fields[other] !== undefined) throw new InvalidOptionError(other, `a fault on a ${on} takes "${needed}" instead.`);
  if (typeof fields[needed] !== 'string') {
    throw invalid(needed, `a name, such as "${on === 'step' ? 'txn-markers' : 'Produce'}"`, fields[needed]);
  }
  checkChoice('action', action, on === 'step' ? STEP_ACTIONS : ACTIONS);
  for (const [field, owner] of Object.entries(ACTION_OF_FIELD)) {
    if (fields[field] !== undefined && action !== owner) {
      throw new InvalidOptionError(field, `it goes with the action "${owner}", not "${action}".`);
    }
  }
}

function readMatch(given: unknown = {}): Record<string, unknown> {
  if (!isObject(given)) throw invalid('match', 'an object such as { "topic": "orders" }', given);
  const match = withoutNulls(given);
  for (const key of ['process', 'where']) {
    if (key in match)
      throw new InvalidOptionError(key, 'the control port has no such match. Tell clients apart by clientId.');
  }
  if (match.times === 'always') return { ...match, times: Number.POSITIVE_INFINITY };
  if (match.times === undefined || (Number.isInteger(match.times) && Number(match.times) > 0)) return match;
  throw invalid('times', 'a whole number from 1 up, or "always"', match.times);
}
