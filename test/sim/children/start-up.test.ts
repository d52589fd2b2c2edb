import { expect, test } from 'vitest';
import { StartUp } from '../../../src/sim/processes/start-up.js';
import { Holds } from '../../../src/sim/time/holds.js';

const TURNED_AWAY = ['FindCoordinator', 'JoinGroup', 'FindCoordinator', 'JoinGroup', 'SyncGroup', 'JoinGroup'] as const;

test.for([
  ['is let into its group, where time is real', false, [true, true, true, true, false, false]],
  ['asks to join, where time skips', true, [true, false, false, false, false, false]],
] as const)('a client in real time is waited for until it %s', ([, timeSkips, expected]) => {
  const [holds, startUp] = [new Holds(() => {}), new StartUp(undefined, timeSkips)];
  const isHeldAfter = (api) => {
    startUp.requested(api);
    return holds.hasWork();
  };
  startUp.hold(holds, { name: 'billing' });
  expect(TURNED_AWAY.map(isHeldAfter)).toEqual(expected);
});
