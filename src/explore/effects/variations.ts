import type { FaultControl } from '../../api/views.js';
import { processOf } from '../../intercept/operation.js';
import { skipIds } from './server-effects.js';

/** Has a run differ from the first in what should not matter, the more so the higher `variation` is. */
export function vary(control: FaultControl, variation: number): void {
  skipIdsAtWrites(control, variation);
  if (control.runtime.isTimeSimulated) delayAnswers(control, variation);
}

/** At the app's writes, since it may make its tables itself, and the scenario may count on the ids of its own rows. */
function skipIdsAtWrites(control: FaultControl, count: number): void {
  control.intercept({
    accepts: ({ protocol, writes, isRoutine }) => protocol === 'postgres' && writes && !isRoutine,
    before(at) {
      const release = control.hold('its database');
      void Promise.allSettled(control.servers.databases.map((database) => skipIds(database, count))).then(() => {
        control.effects.act(at.proceed);
        release();
      });
    },
  });
}

/** On the cluster's clock a step always takes the same time, so a duration that the app writes down would seem fixed. */
function delayAnswers(control: FaultControl, ms: number): void {
  const { effects } = control;
  control.intercept({
    accepts: (operation) =>
      processOf(operation) !== undefined &&
      (operation.isCall || operation.name === 'Produce') &&
      operation.expectsAnswer &&
      !operation.isRoutine &&
      !operation.isFragile,
    after(at) {
      effects.clock.after(ms, () => effects.act(at.proceed));
    },
  });
}
