// A total that an app keeps with GET and SET looks like a cache. A run that begins with the key in place tells them apart.
import type { FaultControl } from '../../api/views.js';
import type { SeenRedisCall } from '../../intercept/calls/call.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import type { Operation } from '../../intercept/operation.js';
import { type Baseline, comparedIn } from './baseline.js';
import { differencesOf, type Expectation } from './differences.js';
import type { Observation, SavedKey } from './effect.js';
import { holdsData } from './expiring-keys.js';
import { restoreKey } from './redis-contents.js';
import { identityOf } from './tally.js';

/** Each takes a run. Later keys are mostly those of later records, and have the same bugs. */
export const MOST_PROBES = 12;

/** Puts the key in place just before a process first names it. */
export function plantKey(control: FaultControl, saved: SavedKey): void {
  let planting: Promise<unknown> | undefined;
  control.intercept({
    accepts: (operation) => keysOf(operation).includes(saved.key),
    before(at) {
      const release = control.hold('its database');
      planting ??= restoreKey(control, saved);
      void Promise.allSettled([planting]).then(() => {
        control.effects.act(at.proceed);
        release();
      });
    },
  });
}

export function keysOf(operation: Operation): string[] {
  const isRedis = operation instanceof CallOperation && operation.call.protocol === 'redis';
  return isRedis ? (operation.call.seen() as SeenRedisCall[]).flatMap(({ keys }) => keys) : [];
}

/**
 * Whether the key is a result of the app's, judged by `probe`, which began with it. A cache or a mark is left as it was.
 * A cache spares the app a call. A mark spares it an effect, and holds no data of its own.
 */
export function holdsResult(
  key: string,
  probe: Observation,
  plain: Observation,
  baseline: Baseline,
  expectation: Expectation,
): boolean {
  const { sink } = probe.effects.find(({ expiry }) => expiry?.key === key) ?? {};
  const own = baseline.find((one) => one.sink.kind === sink?.kind && one.sink.name === sink.name);
  // Its name differs in each run, so nothing has been learnt.
  if (!own) return false;
  const entries = comparedIn(probe, own.sink, own, expectation.ignored).filter(({ expiry }) => expiry?.key === key);
  if (entries.map(identityOf).some((one) => !own.expected.has(one) && !own.unsteady.has(one))) return true;
  if (differencesOf(probe, baseline, expectation).some(({ kind }) => kind === 'lost')) return holdsData(entries);
  return ![...plain.calls].some(
    ([label, { count, keys }]) => !keys.includes(key) && (probe.calls.get(label)?.count ?? 0) < count,
  );
}
