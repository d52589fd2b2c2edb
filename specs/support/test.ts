import { startKafka } from 'kafka-double';
import 'kafka-double/vitest';
import { test as base, inject } from 'vitest';
import { RawClient } from './raw-client.js';
import { isService, joinService, needsOf, notApplicable, uniqueSuffix } from './service/service.js';

/** Fixtures that do not depend on how the cluster came to be. */
const common = {
  /** Makes a topic, group or transactional id that no other spec uses: `name('orders')`. */
  name: async ({ task }, use) => {
    // Vitest's context is a function, and a function's name is read-only.
    Object.defineProperty(task.context, 'name', { writable: true });
    const suffix = uniqueSuffix();
    await use((prefix) => `${prefix}-${suffix}`);
  },
  /** Says what a service must have for the spec to apply to it: `needs.brokers(2)`. */
  needs: ({ task, skip }, use) => use(needsOf({ task, skip })),
  raw: async ({ kafka }, use) => {
    const raw = new RawClient(kafka);
    await use(raw);
    raw.close();
  },
};

async function useCluster(starting, use) {
  const kafka = await starting;
  await use(kafka);
  await kafka.stop();
}

/** Three brokers with default settings. On real Kafka all specs share them, so none may break or reconfigure them. */
export const test = base.extend({
  kafka: ({ task, skip }, use) => {
    const target = inject('sharedCluster') || 'double';
    return useCluster(isService ? joinService({ task, skip }) : startKafka({ brokers: 3, target }), use);
  },
  ...common,
});

/** The shared cluster's: 1, 2 and 3, but for a service with fewer or more. */
export const brokerIdsOf = (kafka) => kafka.brokers.map((_, index) => index + 1);

const OWN_CLUSTER = 'It needs a cluster of its own, to configure or to break.';

/** An address cannot be broken or reconfigured, so specs that need that launch a real cluster beside it. */
function launchedTarget() {
  const target = process.env.KAFKA_DOUBLE_TARGET || 'double';
  return target.includes(':') ? 'real' : target;
}

/** One cluster for the calling file, whose specs run in order and each leave it whole. */
export function testOnOwnCluster(options) {
  return base.extend({
    // A cluster beside a service says nothing about it. This comes first, so none is launched.
    applies: [
      ({ task, skip }, use) => (isService ? notApplicable({ task, skip }, OWN_CLUSTER) : use()),
      { auto: true },
    ],
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern
    kafka: [({}, use) => useCluster(startKafka({ ...options, target: launchedTarget() }), use), { scope: 'file' }],
    ...common,
  });
}
