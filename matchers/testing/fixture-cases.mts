import { UnsupportedOnTargetError } from 'kafka-double';
import { kafkaTest, test } from 'kafka-double/vitest';
import { describe, vi } from 'vitest';

// Some of these fail on purpose. runners/vitest.test.ts runs them, and looks at what Vitest reports.

vi.mock('../../src/api/real-targets.js', () => ({
  openRealTarget: async ({ target }) => {
    if (target !== 'double') throw new UnsupportedOnTargetError('This', 'jvm', 'the test says so');
  },
}));

const UNHURRIED = { timeout: 60_000 };

test('leaves a fault unused', UNHURRIED, ({ kafka }) => {
  kafka.onRequest('Produce').drop();
});

test('fails before its fault is used', UNHURRIED, ({ kafka }) => {
  kafka.onRequest('Produce').drop();
  throw new Error('Its own failure');
});

describe('with its cluster started beforehand', () => {
  test.beforeEach(({ kafka }) => {
    kafka.run(() => void setInterval(() => {}, 1000), { name: 'sleeper' });
  }, UNHURRIED.timeout);

  test('times out', { timeout: 1000 }, () => new Promise(() => {}));
});

kafkaTest({ target: 'jvm' })('needs what the target lacks', ({ kafka }) => kafka.settle());

test('is declared for a real target', ({ task }) => {
  task.meta.timeout = task.timeout;
});
