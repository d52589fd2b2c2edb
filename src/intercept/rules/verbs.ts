import { inspect } from 'node:util';
import { type Duration, toMilliseconds } from '../../base/duration.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import { crash, disconnect } from '../effects.js';
import type { Interception } from '../operation.js';
import type { ArmedRule, Verb } from './armed-rule.js';
import type { RuleHost } from './host.js';
import type { Arm } from './rule-set.js';

/** The verbs that every operation takes. */
interface Interruptions<Rule> {
  hold(): Rule;
  delay(by: Duration): Rule;
  crash(handle?: unknown): Rule;
}

export function interruptions<At extends Interception, Seen>(
  host: RuleHost,
  arm: Arm<At, Seen>,
): Interruptions<ArmedRule<At, Seen>> {
  return {
    hold: () => arm(() => ({ text: 'hold()', holds: true, act: (_at, hold) => void hold() })),
    delay: (by) => arm(() => delayVerb(host, by)),
    crash: (handle) => arm(() => crashVerb(host, handle)),
  };
}

export function disconnectVerb(): Verb<Interception> {
  return { text: 'disconnect()', act: (at) => disconnect(at, `a fault at ${at.operation.name}`) };
}

function delayVerb({ clock }: RuleHost, by: Duration): Verb<Interception> {
  const delayMs = toMilliseconds(by, 'delay');
  return { text: `delay(${inspect(by)})`, holds: true, act: (_at, hold) => hold().releaseAfter(clock, delayMs) };
}

function crashVerb(host: RuleHost, handle: unknown): Verb<Interception> {
  const named = handle === undefined ? undefined : host.identify(handle);
  if (handle !== undefined && named === undefined) {
    const expected = "what this cluster's run, spawn or broker returned";
    throw new InvalidOptionError('victim', `expected ${expected}, but got ${inspect(handle, false, 0)}`);
  }
  return {
    text: `crash(${named === undefined ? '' : 'process' in named ? named.process : `broker ${named.broker}`})`,
    act(at) {
      const actor = named ?? at.operation.sender;
      if (actor !== undefined) return crash(host, at, actor);
      host.fail(
        new KafkaDoubleError(
          `crash() met ${at.operation.description}, whose sender is no process and so cannot be crashed. ` +
            'Start the client with kafka.run or kafka.spawn, narrow the match with `process`, or name a victim',
        ),
      );
      at.proceed();
    },
  };
}
