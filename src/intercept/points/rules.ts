import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import type { Step } from '../../base/steps.js';
import type { Interception } from '../operation.js';
import { checkMatch, differenceIn, formatArguments, type MatchKey, whereDifference } from '../rules/match.js';
import { describeAbsence } from '../rules/near-misses.js';
import type { RuleSet } from '../rules/rule-set.js';
import type { Interruption, SeenPoint, StepName } from '../rules/types.js';
import { interruptions } from '../rules/verbs.js';
import type { PointOperation } from './operation.js';

const STEP_KEYS: Record<StepName, readonly MatchKey[]> = {
  'txn-markers': ['broker', 'transactionalId', 'topic', 'partition'],
  'coordinator-load': ['broker', 'topic', 'partition'],
  metadata: ['broker'],
};

interface Place {
  readonly method: 'onPoint' | 'onStep';
  readonly protocol: 'crash-point' | 'step';
  readonly name: string;
  readonly keys: readonly MatchKey[];
  absence(): string;
}

export function onPoint(rules: RuleSet, name: string, match: unknown = {}): Interruption<SeenPoint> {
  if (typeof name !== 'string' || name === '') {
    throw new InvalidOptionError('name', `expected the name that the app gives crashPoint, but got ${inspect(name)}`);
  }
  const absence = () => {
    const passed = rules.host.history
      .events()
      .flatMap((event) => (event.type === 'point' ? [inspect(event.name)] : []));
    return describeAbsence(`No process reached crashPoint(${inspect(name)})`, 'Processes passed', passed);
  };
  return onPlace(rules, { method: 'onPoint', protocol: 'crash-point', name, keys: ['process'], absence }, match);
}

export function onStep(rules: RuleSet, name: StepName, match: unknown = {}): Interruption<Step> {
  if (!Object.hasOwn(STEP_KEYS, name)) {
    const names = Object.keys(STEP_KEYS).map((known) => inspect(known));
    throw new InvalidOptionError('step', `expected one of ${names.join(', ')}, but got ${inspect(name)}`);
  }
  rules.host.requireDouble(`onStep('${name}')`);
  const absence = () => describeAbsence('No broker took that step', '', []);
  return onPlace(rules, { method: 'onStep', protocol: 'step', name, keys: STEP_KEYS[name], absence }, match);
}

function onPlace<Seen extends SeenPoint | Step>(rules: RuleSet, place: Place, match: unknown): Interruption<Seen> {
  type At = Interception<PointOperation<Seen>>;
  const { method, protocol, name, keys, absence } = place;
  const criteria = checkMatch(match, `${method}(${inspect(name)})`, [...keys, 'where', 'skip', 'times'], rules.host);
  const arm = rules.on<At, Seen>({
    text: `${method}(${formatArguments(name, criteria)})`,
    phase: 'before',
    criteria,
    concerns: (at): at is At => at.operation.protocol === protocol && at.operation.name === name,
    difference: ({ operation: { seen } }) =>
      differenceIn(criteria, seen, keys) ?? whereDifference(criteria, () => [seen]),
    seen: ({ operation }) => operation.seen,
    absence,
  });
  return interruptions(rules.host, arm);
}
