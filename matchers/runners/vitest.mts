import { test as base, expect, type TestAPI, type TestContext, vi } from 'vitest';
import { offerEvidence } from '../../src/api/evidence/evidence.js';
import type { Kafka, KafkaOptions } from '../../src/api/kafka.js';
import { type StartedCluster, startCluster } from '../../src/api/start-kafka.js';
import { type KafkaMatchers, matchers } from '../index.js';
import { follow, followTests } from './support/vitest-evidence.mjs';

declare module 'vitest' {
  // Its type parameters differ between Vitest's versions, and may be left out since all have defaults.
  interface Matchers extends KafkaMatchers {}
}

const VITEST_DEFAULT_TIMEOUT_MS = 5000;
/** Enough to launch brokers, and to sit out a few sessions in real time. */
const REAL_TARGET_TIMEOUT_MS = 300_000;

expect.extend(matchers);
followTests();

/** A `test` whose `kafka` is a fresh cluster with these options, stopped when the test ends. */
export function kafkaTest(options: KafkaOptions = {}): TestAPI<{ kafka: Kafka }> {
  if ((options.target ?? (process.env.KAFKA_DOUBLE_TARGET?.trim() || 'double')) !== 'double') allowForRealTime();
  return base.extend<{ kafka: Kafka }>({
    kafka: async ({ task, signal, skip, onTestFinished }, use) => {
      // A retried test keeps the signal of its first attempt.
      const wasAborted = signal.aborted;
      const cluster = await startCluster(options, { onUnsupported: (error) => skip(error.message) });
      if (signal.aborted && !wasAborted) {
        // Vitest has given the test up, and will run no teardown.
        await cluster.abandon();
        throw signal.reason;
      }
      follow({ task, signal, onTestFinished });
      offerEvidence({ html: () => cluster.kafka.timeline('html'), output: cluster.describeOutput, signal });
      const explainTimeout = () => addActivity(signal.reason, cluster);
      signal.addEventListener('abort', explainTimeout);
      // An error in a fixture's own teardown would be reported twice.
      onTestFinished(() => {
        signal.removeEventListener('abort', explainTimeout);
        return hasPassed(task) ? cluster.kafka.stop() : cluster.abandon();
      }, REAL_TARGET_TIMEOUT_MS);
      await use(cluster.kafka);
    },
  });
}

/** Vitest's `test`, with a fresh one-broker cluster as `kafka`. */
export const test = kafkaTest();

/** Vitest fixes a test's timeout when it is declared, so only the default of the file can be changed. */
function allowForRealTime(): void {
  const worker = (globalThis as { __vitest_worker__?: { config?: { testTimeout?: number } } }).__vitest_worker__;
  if (worker?.config?.testTimeout === VITEST_DEFAULT_TIMEOUT_MS) vi.setConfig({ testTimeout: REAL_TARGET_TIMEOUT_MS });
}

/** The signal's reason is the error that Vitest is about to report for its timeout. */
function addActivity(timeout: unknown, cluster: StartedCluster): void {
  if (timeout instanceof Error) timeout.message += `\n\n${cluster.describeActivity()}`;
}

/** A test that failed or was skipped stopped halfway, so its unused faults and the like mean nothing. */
function hasPassed({ result }: TestContext['task']): boolean {
  return result?.state === 'pass';
}
