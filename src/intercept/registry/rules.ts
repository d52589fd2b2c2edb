import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { RegistryError, statusOf } from '../../registry/errors.js';
import { isJsonObject } from '../../registry/formats/json-text.js';
import { ROUTES } from '../../registry/rest/routes.js';
import type { Detainee, Trigger, Verb } from '../rules/armed-rule.js';
import { checkMatch, differenceIn, formatArguments, whereDifference } from '../rules/match.js';
import type { RuleList } from '../rules/rule-list.js';
import { crash, delay, hold, type Occasion } from '../rules/verbs.js';
import type { RegistryHost } from './host.js';
import type { RegistryFault, RegistryMatch, RegistryRequest, RegistryRule } from './types.js';

const STORE_ERROR = 50001;
const MATCH_KEYS = ['subject', 'process', 'where', 'skip', 'times'];

/** A request to the registry, or its response, on its way. */
export interface Transit extends Occasion {
  readonly seen: RegistryRequest;
  subjects(): string[];
  fail(error: RegistryError): void;
  disconnect(): void;
}

export function registryFault(
  host: RegistryHost,
  list: RuleList<Transit>,
  method: 'onRequest' | 'onResponse',
  operation: string,
  match: RegistryMatch = {},
): RegistryFault {
  const armer = host.stage.armer(list, triggerFor(host, method, operation, match));
  // A rule hands `release`'s error to its detainees unread, so it may be a number.
  const arm = (verb: () => Verb<Transit>) => armer(verb) as unknown as RegistryRule;
  return {
    fail: (code, message) =>
      arm(() => {
        const error = injected(code ?? STORE_ERROR, message);
        return { text: `fail(${code ?? ''})`, act: (transit) => transit.fail(error) };
      }),
    disconnect: () => arm(() => ({ text: 'disconnect()', act: (transit) => transit.disconnect() })),
    hold: () => arm(() => hold(detainee)),
    delay: (by) => arm(() => delay(host.faults, by, detainee)),
    crash: (victim) => arm(() => crash(host.faults, victim)),
  };
}

function triggerFor(
  { faults }: RegistryHost,
  method: string,
  operation: string,
  match: unknown,
): Trigger<Transit, RegistryRequest> {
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
    ...checkMatch(common, 'a registry request', ['process', 'where', 'skip', 'times'], faults),
  };

  function subjectDifference(transit: Transit): string | undefined {
    if (subject === undefined) return undefined;
    const names = transit.subjects().map((name) => inspect(name));
    if (names.includes(inspect(subject))) return undefined;
    return names.length === 0 ? 'it has no subject' : `its subject is ${names.join(' and ')}, not ${inspect(subject)}`;
  }

  return {
    text: `registry.${method}(${formatArguments(operation, criteria)})`,
    criteria,
    concerns: ({ seen }) => operation === '*' || seen.operation === operation,
    difference: (transit) =>
      subjectDifference(transit) ??
      differenceIn(criteria, transit.seen, ['process']) ??
      whereDifference(criteria, () => [transit.seen]),
    describe: ({ description }) => description,
    seen: ({ seen }) => seen,
    processOf: ({ seen }) => seen.process,
    absence() {
      const sent = faults.history
        .events()
        .flatMap((event) => (event.type === 'registry' ? [`${event.method} ${event.path}`] : []));
      const others = sent.length === 0 ? '' : ` Since the start, it answered: ${[...new Set(sent)].join(', ')}.`;
      return `No such request reached the registry after the rule was made. Clients cache schemas.${others}`;
    },
  };
}

function detainee(transit: Transit): Detainee {
  return {
    proceed: transit.proceed,
    matters: () => transit.owner?.presence !== 'gone',
    prepareFailure(code) {
      const error = injected(code);
      return () => transit.fail(error);
    },
  };
}

function injected(code: unknown, message: unknown = 'A rule of the test failed this request'): RegistryError {
  if (typeof code !== 'number' || !Number.isInteger(code) || statusOf(code) < 400 || statusOf(code) > 599) {
    const expected = "an HTTP status from 400 to 599, or one of Confluent's codes such as 50001";
    throw new InvalidOptionError('fail', `expected ${expected}, but got ${inspect(code)}`);
  }
  return new RegistryError(code, String(message));
}
