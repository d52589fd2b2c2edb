import { inspect } from 'node:util';
import type { Owner } from '../../base/clock.js';
import { type Duration, toMilliseconds } from '../../base/duration.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import type { Detainee, Verb } from './armed-rule.js';
import type { FaultHost, Victim } from './fault-host.js';

/** Something on its way that a crash, a hold or a delay can interrupt. */
export interface Occasion {
  readonly owner: Owner | undefined;
  /** Who crashes unless another is named. */
  readonly actor: Victim | undefined;
  readonly description: string;
  /** Goes on, or does not, now that `victim` is gone. */
  afterCrash(victim: Victim): void;
  proceed(): void;
}

export function isSameVictim(a: Victim, b: Victim | undefined): boolean {
  if (b === undefined) return false;
  return 'process' in a ? 'process' in b && a.process === b.process : 'broker' in b && a.broker === b.broker;
}

export function crash<O extends Occasion>(host: FaultHost, handle: unknown): Verb<O> {
  const named = handle === undefined ? undefined : host.identify(handle);
  if (handle !== undefined && named === undefined) {
    const expected = "what this cluster's run, spawn or broker returned";
    throw new InvalidOptionError('victim', `expected ${expected}, but got ${inspect(handle, false, 0)}`);
  }
  return {
    text: `crash(${named === undefined ? '' : 'process' in named ? named.process : `broker ${named.broker}`})`,
    act(occasion) {
      const victim = named ?? occasion.actor;
      if (victim !== undefined) return host.crash(victim, () => occasion.afterCrash(victim));
      host.fail(
        new KafkaDoubleError(
          `crash() met ${occasion.description}, whose sender is no process and so cannot be crashed. ` +
            'Start the client with kafka.run or kafka.spawn, narrow the match with `process`, or name a victim',
        ),
      );
      occasion.proceed();
    },
  };
}

export function hold<O>(detaineeOf: (occasion: O) => Detainee): Verb<O> {
  return { text: 'hold()', detains: true, act: (occasion, detain) => detain(detaineeOf(occasion)) };
}

export function delay<O extends Occasion>(
  { clock }: FaultHost,
  by: Duration,
  detaineeOf: (occasion: O) => Detainee,
): Verb<O> {
  const delayMs = toMilliseconds(by, 'delay');
  return {
    text: `delay(${inspect(by)})`,
    detains: true,
    act(occasion, detain) {
      const { owner } = occasion;
      detain(detaineeOf(occasion), (fire) =>
        owner ? clock.deadline({ kind: 'timeout', delayMs, owners: () => [owner] }, fire) : clock.after(delayMs, fire),
      );
    },
  };
}
