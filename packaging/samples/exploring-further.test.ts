import { type ExploreOptions, explore, type Kafka, type Report } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { connect, startBilling, topics } from './support/billing.js';

const test = kafkaTest({ topics });
const options: ExploreOptions = { topics, faults: ['crash'] };

async function scenario(kafka: Kafka) {
  await kafka.topic('orders').append({ key: 'a', value: '5' });
  kafka.run(({ brokers }) => startBilling(brokers), { name: 'billing' });
  await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'), { quiet: '1s' });
}

test('a consumer that gives up exits with an error', async ({ kafka }) => {
  const billing = kafka.run(async ({ brokers }) => {
    const consumer = connect(brokers).consumer({ groupId: 'billing' });
    await consumer.subscribe({ topics: ['orders'] });
    await consumer.run({ eachMessage: async () => {} });
    // SAMPLE docs/concepts/bugs.md#consumer-stopped
  });
  await billing.result();
  kafka.onRequest('Fetch').fail('TOPIC_AUTHORIZATION_FAILED');
  expect(await billing.exited()).toBe(1);
});

test('is exhaustive', async () => {
  // SAMPLE docs/concepts/exploring.md#the-report
});

// With no Java here, the token goes to the double. examples/replays.real.test.mjs replays on real Kafka.
const onTheDouble: typeof explore = (body, given) => explore(body, { ...given, target: 'double' });

test('the token strikes', async () => {
  let report: Report | undefined;
  const explore = async (body: typeof scenario, given: ExploreOptions) => {
    report = await onTheDouble(body, given);
  };
  // SAMPLE docs/reference/replaying.md#on-real-kafka
  expect(report).toMatchObject({ runs: 1, failures: [] });
});
