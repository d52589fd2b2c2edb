import { startKafka } from 'kafka-double';
import { afterEach, beforeEach, expect, test } from 'vitest';

// SAMPLE docs/reference/cluster.md#the-cluster:2

test.for(['first', 'second'])('the %s test has a cluster of its own', async (value) => {
  await kafka.topic('orders').append({ value });
  expect(await kafka.topic('orders').records()).toMatchObject([{ value }]);
});
