import { startKafka } from 'kafka-double';
import 'kafka-double/vitest';
import { expect, onTestFinished, test } from 'vitest';
import { startBilling } from './billing.js';

test('serves clients outside any process', async () => {
  // SAMPLE docs/guides/migrating.md#from-testcontainers
  await kafka.createTopic('invoices');
  await kafka.topic('orders').append({ key: 'a', value: '5' });
  onTestFinished(await startBilling(brokers));
  await expect(kafka.topic('invoices')).toHaveRecords([{ value: '5' }], { realTimeout: '1m' });
});
