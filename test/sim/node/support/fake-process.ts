import { onTestFinished } from 'vitest';
import { Random } from '../../../../src/base/random.js';
import { runAs } from '../../../../src/sim/node/current-process.js';
import { installPatches } from '../../../../src/sim/node/patches.js';
import { ProcessState } from '../../../../src/sim/node/process-state.js';

/** A `ProcessState` with no cluster behind it. `endings` is what it has asked its control for. */
export function fakeProcess(launch = {}) {
  onTestFinished(installPatches());
  const endings = [];
  const control = {
    name: 'billing',
    get isAlive() {
      return endings.length === 0;
    },
    end: (ending) => control.isAlive && endings.push(ending),
    run: (task) =>
      runAs(control, () => {
        try {
          task();
        } catch (error) {
          state.signals.uncaught('uncaughtException', error);
        }
      }),
    soon: (task) => control.run(task),
    now: () => 0,
    work: { track() {} },
  };
  const defaults = { args: [], cwd: process.cwd(), env: () => ({}), random: new Random(1), idSeed: 'seed' };
  const state = new ProcessState(control, { ...defaults, ...launch });
  control.state = state;
  return { state, endings, run: control.run, evaluate: (task) => runAs(control, task) };
}
