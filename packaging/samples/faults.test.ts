import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { startBilling, topics } from './support/billing.js';

const test = kafkaTest({ topics });

test('crashes the producer, and holds the commit of its successor', async ({ kafka }) => {
  await kafka.topic('orders').append({ key: 'a', value: '5' });
  const billing = kafka.run(({ brokers }) => startBilling(brokers));
  const restarted = billing.exited().then(() => billing.restart());
  // SAMPLE docs/reference/faults.md#faults
  await restarted;
  await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a' }, { key: 'a' }]);
  await expect(kafka.group('billing')).toHaveNoLag();
});
