import type { Duration } from '../base/duration.js';
import type { History } from '../history/history.js';
import type { RuleMethods } from '../intercept/interceptors.js';
import type { ListenerSet } from '../intercept/kafka/listener-set.js';
import { outsideProcesses } from '../sim/node/current-process.js';
import type { ProcessTable } from '../sim/processes/process-table.js';
import type { App, RunOptions } from '../sim/processes/types.js';
import type { ClusterWaits } from '../sim/waits/cluster-waits.js';
import type { Handles } from './handles/handles.js';
import type { Kafka } from './kafka.js';
import type { LateWrites } from './late-writes.js';
import type { Lifecycle } from './lifecycle.js';
import { planClient } from './security/client-settings.js';
import { checkApp, checkCommand, type Settings } from './settings.js';
import { testWaits } from './test-waits.js';

interface Parts {
  readonly settings: Settings;
  /** The listeners for clients that belong to no process. */
  readonly listeners: ListenerSet;
  readonly handles: Handles;
  readonly history: History;
  readonly processes: ProcessTable;
  readonly waits: ClusterWaits;
  readonly lifecycle: Pick<Lifecycle, 'shutDown'>;
  readonly lateWrites: Pick<LateWrites, 'judging' | 'simulatedMayAct'>;
  readonly ruleMethods: RuleMethods;
  readonly schemaRegistry: Kafka['schemaRegistry'];
  readonly servers: Pick<Kafka, 'postgres' | 'redis'>;
  now(): number;
}

/** The object that a test holds. It checks its arguments, and leaves the work to the parts. */
export function createKafka(parts: Parts): Kafka {
  const { settings, listeners, handles, history, processes, waits, lifecycle, lateWrites } = parts;
  let hasComplained = false;

  async function stop(): Promise<void> {
    const { judging } = lateWrites;
    if (judging) await judging;
    const complaint = await lifecycle.shutDown();
    if (!complaint || hasComplained) return;
    hasComplained = true;
    throw complaint.error;
  }

  function advance(by: Duration): Promise<void> {
    lateWrites.simulatedMayAct();
    return waits.advance(by);
  }

  return {
    ...handles,
    // What codecs decode to matters only to the caller.
    topic: handles.topic as Kafka['topic'],
    brokers: listeners.addresses,
    clientSettings: (options) => outsideProcesses(() => planClient(settings, options).settingsAt(listeners)),
    clock: { now: parts.now, advance },
    run<T>(app: App<T> | string | URL, options: RunOptions = {}) {
      checkApp(app, options);
      return outsideProcesses(() => processes.run(app, options));
    },
    spawn(command, args = [], options = {}) {
      checkCommand(command, args, options);
      return outsideProcesses(() => processes.spawn(command, args, options));
    },
    schemaRegistry: parts.schemaRegistry,
    postgres: parts.servers.postgres,
    redis: parts.servers.redis,
    ...parts.ruleMethods,
    ...testWaits(waits, () => lateWrites.simulatedMayAct()),
    history: () => history.events(),
    timeline: (format) => history.timeline(format),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
