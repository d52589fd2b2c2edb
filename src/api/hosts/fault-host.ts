import { UnsupportedOnTargetError } from '../../base/errors.js';
import type { FaultHost, Victim } from '../../intercept/rules/fault-host.js';
import type { TestBed } from '../test-bed.js';

/** What a test bed hands its fault stage. Only `driver` and `history` need exist yet. */
export function createFaultHost(bed: TestBed, brokerIds: readonly number[]): FaultHost {
  const { clock, act } = bed.driver;

  function crash(victim: Victim, done: () => void): void {
    if ('process' in victim) {
      const incarnation = bed.processes.latest(victim.process);
      incarnation?.crash();
      void Promise.resolve(incarnation?.gone.promise).then(() => act(done));
    } else {
      bed.history.record({ type: 'machine', machine: victim.broker, change: 'crashed' });
      bed.target.machines.crashBroker(victim.broker, { loseUnflushed: false }).then(() => act(done), bed.fail);
    }
  }

  return {
    clock,
    brokerIds,
    crash,
    history: bed.history,
    fail: bed.fail,
    requireDouble(feature) {
      if (bed.target.kind === 'double') return;
      bed.rethrow(new UnsupportedOnTargetError(feature, bed.target.kind, 'only the double shows its insides'));
    },
    identify(handle) {
      if (bed.processes.owns(handle)) return { process: handle.name };
      const broker = brokerIds.find((id) => bed.handles.broker(id) === handle);
      return broker === undefined ? undefined : { broker };
    },
    async until(holds, describe, options) {
      const condition = {
        check: holds,
        readsClusterOnly: true,
        get description() {
          return describe();
        },
      };
      await bed.waits.until(condition, options);
    },
    async act(action) {
      act(action);
      await bed.waits.sleep(0);
    },
  };
}
