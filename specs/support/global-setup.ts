import type { TestProject } from 'vitest/node';
import { launchRealCluster } from '../../src/targets/real/launch.js';
import { warmUp } from './warm-up.js';

const A_DAY_S = 86_400;
/** Every few minutes these would delete an empty group or move a leader, in whichever spec was running then. */
const NO_PERIODIC_CHORES = {
  'offsets.retention.check.interval.ms': String(A_DAY_S * 1000),
  'leader.imbalance.check.interval.seconds': String(A_DAY_S),
};

declare module 'vitest' {
  interface ProvidedContext {
    /** The comma-separated addresses of the real cluster that specs share. Empty on the double. */
    sharedCluster: string;
  }
}

export default async function setup(project: TestProject) {
  const target = process.env.KAFKA_DOUBLE_TARGET || 'double';
  if (target !== 'real' && target !== 'container' && target !== 'jvm') {
    project.provide('sharedCluster', target === 'double' ? '' : target);
    return undefined;
  }
  const blueprint = { brokerIds: [1, 2, 3], config: NO_PERIODIC_CHORES, racks: new Map(), features: {} };
  const cluster = await launchRealCluster(target, blueprint);
  const brokers = [...cluster.addresses.values()];
  await warmUp(brokers).catch((error) => cluster.stop().then(() => Promise.reject(error)));
  project.provide('sharedCluster', brokers.map(({ host, port }) => `${host}:${port}`).join(','));
  return () => cluster.stop();
}
