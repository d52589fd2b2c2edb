import { UnsupportedOnTargetError } from '../base/errors.js';
import { outsideProcesses } from '../sim/node/current-process.js';
import { protectNextTick } from '../sim/node/next-tick.js';
import { offerEvidence } from './evidence/evidence.js';
import { type StartedCluster, startHarness } from './harness.js';
import type { Hooks } from './hooks.js';
import type { Kafka, KafkaOptions } from './kafka.js';
import { openRealTarget } from './real-targets.js';
import { readSettings } from './settings.js';
import type { ClusterNames } from './views.js';

export type { StartedCluster };

const namesByKafka = new WeakMap<object, ClusterNames>();

/** Starts a cluster: in memory, unless `target` or `$KAFKA_DOUBLE_TARGET` names a real one. */
export async function startKafka(options: KafkaOptions = {}): Promise<Kafka> {
  const { kafka, isRunning, describeOutput } = await startCluster(options, {});
  offerEvidence({ html: () => kafka.timeline('html'), output: describeOutput, isRunning });
  return kafka;
}

/** `startKafka`, with what a test runner's adapter, `explore` and `serve` need besides. */
export async function startCluster(options: KafkaOptions, hooks: Hooks): Promise<StartedCluster> {
  // A real cluster is launched before there is a clock to see to this.
  const unprotect = protectNextTick();
  try {
    const cluster = await outsideProcesses(async () => {
      const settings = readSettings(options);
      const opened = await openRealTarget(settings);
      return startHarness(settings, opened && (hooks.adaptRealTarget?.(opened) ?? opened), hooks);
    });
    namesByKafka.set(cluster.kafka, cluster.names);
    return cluster;
  } catch (error) {
    if (error instanceof UnsupportedOnTargetError) hooks.onUnsupported?.(error);
    throw error;
  } finally {
    unprotect();
  }
}

/** For the matchers that take a `Kafka`. `undefined` for anything else. */
export function clusterNamesOf(kafka: unknown): ClusterNames | undefined {
  return typeof kafka === 'object' && kafka !== null ? namesByKafka.get(kafka) : undefined;
}
