import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { isJsonObject } from '../../registry/formats/json-text.js';
import type { RegistryRequest } from '../../registry/rest/request.js';
import { ROUTES } from '../../registry/rest/routes.js';
import type { Store } from '../../registry/store/store.js';
import { fail } from '../effects.js';
import type { Interception } from '../operation.js';
import type { Trigger, Verb } from '../rules/armed-rule.js';
import type { RuleHost } from '../rules/host.js';
import { checkMatch, differenceIn, formatArguments, whereDifference } from '../rules/match.js';
import { disconnectVerb, interruptions } from '../rules/verbs.js';
import type { RegistryHost } from './host.js';
import { injectedError, RegistryCall } from './operation.js';
import type { RegistryFault, RegistryMatch } from './types.js';

const STORE_ERROR = 50001;
const MATCH_KEYS = ['subject', 'process', 'where', 'skip', 'times'];

type At = Interception<RegistryCall>;
type Method = 'onRequest' | 'onResponse';

export function registryFault(
  rules: RegistryHost['rules'],
  store: Store,
  method: Method,
  operation: string,
  match: RegistryMatch = {},
): RegistryFault {
  const arm = rules.on(triggerFor(rules.host, store, method, operation, match));
  return {
    ...interruptions(rules.host, arm),
    fail: (code, message) => arm(() => failVerb(code, message)),
    disconnect: () => arm(disconnectVerb),
  };
}

function failVerb(code: number | undefined, message: string | undefined): Verb<At> {
  const failure = { error: code ?? STORE_ERROR, message };
  // A bad code is refused when the rule is made.
  injectedError(failure);
  return { text: `fail(${code ?? ''})`, act: (at) => fail(at, failure) };
}

function triggerFor(
  host: RuleHost,
  store: Store,
  method: Method,
  operation: string,
  match: unknown,
): Trigger<At, RegistryRequest> {
  if (operation !== '*' && !Object.hasOwn(ROUTES, operation)) {
    const names = [...Object.keys(ROUTES), '*'].map((name) => inspect(name)).join(', ');
    throw new InvalidOptionError('operation', `expected one of ${names}, but got ${inspect(operation)}`);
  }
  if (!isJsonObject(match) || Object.keys(match).some((key) => !MATCH_KEYS.includes(key))) {
    throw new InvalidOptionError(
      'match',
      `expected an object with any of ${MATCH_KEYS.join(', ')}, but got ${inspect(match, false, 0)}`,
    );
  }
  const { subject, ...common } = match;
  if (subject !== undefined && (typeof subject !== 'string' || subject === '')) {
    throw new InvalidOptionError('subject', `expected a subject's name, but got ${inspect(subject)}`);
  }
  const criteria = {
    ...(subject && { subject }),
    ...checkMatch(common, 'a registry request', ['process', 'where', 'skip', 'times'], host),
  };

  function subjectDifference(call: RegistryCall): string | undefined {
    if (subject === undefined) return undefined;
    const names = call.subjects().map((name) => inspect(name));
    if (names.includes(inspect(subject))) return undefined;
    return names.length === 0 ? 'it has no subject' : `its subject is ${names.join(' and ')}, not ${inspect(subject)}`;
  }

  return {
    text: `registry.${method}(${formatArguments(operation, criteria)})`,
    criteria,
    phase: method === 'onRequest' ? 'before' : 'after',
    concerns: (at): at is At =>
      at.operation instanceof RegistryCall &&
      at.operation.store === store &&
      (operation === '*' || at.operation.seen.operation === operation),
    difference: ({ operation: call }) =>
      subjectDifference(call) ??
      differenceIn(criteria, call.seen, ['process']) ??
      whereDifference(criteria, () => [call.seen]),
    seen: (at) => at.operation.seen,
    absence() {
      const sent = host.history
        .events()
        .flatMap((event) => (event.type === 'registry' ? [`${event.method} ${event.path}`] : []));
      const others = sent.length === 0 ? '' : ` Since the start, it answered: ${[...new Set(sent)].join(', ')}.`;
      return `No such request reached the registry after the rule was made. Clients cache schemas.${others}`;
    },
  };
}
