import { startKafka } from 'kafka-double';
import { test } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { connect } from './support/billing.js';

async function startBilling(brokers: string[]) {
  const producer = connect(brokers).producer({ transactionalId: 'billing' });
  await producer.connect();
  const transaction = await producer.transaction();
  await transaction.send({ topic: 'invoices', messages: [{ value: 'a' }] });
  await transaction.commit();
}

test('offers only version 1', async ({ onTestFinished }) => {
  // SAMPLE docs/reference/brokers.md#features
  onTestFinished(() => kafka.stop());
  const records = await kafka.controller.metadataLog();
  expect(records).toContainEqual({ type: 'FeatureLevelRecord', name: 'transaction.version', featureLevel: 1 });
});

test('a record is visible only after its marker', async ({ kafka }) => {
  await kafka.createTopic('invoices');
  // SAMPLE docs/reference/brokers.md#holding-a-step
  await expect(kafka.topic('invoices')).toHaveRecords([{ value: 'a' }]);
});
