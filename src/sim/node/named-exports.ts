import timers from 'node:timers';
import timersPromises from 'node:timers/promises';
import { realNextTick, realTimers } from '../time/real-time.js';
import { realTimerPromises } from '../time/real-timer-promises.js';
import { hostRealm } from './host-realm.js';
import { beneathFakes, isTestDouble } from './test-doubles.js';

/** Has `import { exit } from 'node:process'` and its like give what their modules hold now. */
export function syncNamedExports(): void {
  const { process } = hostRealm;
  // Fake timers would stay in those bindings after they were restored.
  const unfaked: [owner: object, values: object, isFaked: boolean][] = [
    [timers, realTimers, Object.values(timers).some(isTestDouble)],
    [timersPromises, realTimerPromises, Object.values(timers).some(isTestDouble)],
    [process, { nextTick: realNextTick }, isTestDouble(process.nextTick)],
    [process, { hrtime: beneathFakes(process.hrtime, 'hrtime') }, isTestDouble(process.hrtime)],
  ];
  const undoings = unfaked.flatMap(([owner, values, isFaked]) =>
    Object.entries(isFaked ? values : {}).map(([key, value]) => {
      const fake = Object.getOwnPropertyDescriptor(owner, key) ?? {};
      Object.defineProperty(owner, key, { value, writable: true });
      return () => Object.defineProperty(owner, key, fake);
    }),
  );
  process.getBuiltinModule('module').syncBuiltinESMExports();
  for (const undo of undoings) undo();
}
