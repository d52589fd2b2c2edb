import { UnsupportedOnTargetError } from '../../base/errors.js';
import type { History } from '../../history/history.js';
import type { PipelineClock } from '../../intercept/pipeline.js';
import type { RuleHost } from '../../intercept/rules/host.js';
import type { ProcessTable } from '../../sim/processes/process-table.js';
import type { Driver } from '../../sim/time/driver.js';
import type { ClusterWaits } from '../../sim/waits/cluster-waits.js';
import type { Target } from '../../targets/target.js';
import type { Handles } from '../handles/handles.js';
import type { Lifecycle } from '../lifecycle.js';

interface Parts {
  readonly driver: Pick<Driver, 'clock' | 'act'>;
  readonly history: History;
  readonly lifecycle: Pick<Lifecycle, 'fail' | 'rethrow'>;
  readonly brokerIds: readonly number[];
}

/** These are built on the pipeline, and so do not exist yet when its host is made. */
interface LaterParts {
  readonly target: Pick<Target, 'kind' | 'machines'>;
  readonly processes: Pick<ProcessTable, 'latest' | 'owns'>;
  readonly handles: Pick<Handles, 'broker'>;
  readonly waits: Pick<ClusterWaits, 'until' | 'sleep'>;
}

export function createRuleHost(
  { driver, history, lifecycle, brokerIds }: Parts,
  later: () => LaterParts,
): RuleHost & { readonly clock: PipelineClock } {
  return {
    clock: driver.clock,
    act: driver.act,
    fail: lifecycle.fail,
    brokerIds,
    history,
    kill(actor) {
      if ('broker' in actor) {
        history.record({ type: 'machine', machine: actor.broker, change: 'crashed' });
        return later().target.machines.crashBroker(actor.broker, { loseUnflushed: false });
      }
      const incarnation = later().processes.latest(actor.process);
      incarnation?.crash();
      return Promise.resolve(incarnation?.gone.promise);
    },
    requireDouble(feature) {
      const { kind } = later().target;
      if (kind === 'double') return;
      lifecycle.rethrow(new UnsupportedOnTargetError(feature, kind, 'only the double shows its insides'));
    },
    identify(handle) {
      const { processes, handles } = later();
      if (processes.owns(handle)) return { process: handle.name };
      const broker = brokerIds.find((id) => handles.broker(id) === handle);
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
      await later().waits.until(condition, options);
    },
    settle: () => later().waits.sleep(0),
  };
}
