import { Kafka, logLevel } from 'kafkajs';
import { expect } from 'vitest';
import { optionalClient } from '../support/optional-client.js';
import { test } from '../support/test.js';

test('an app writes records with a schema from the registry, after a stall', async ({ kafka, name }) => {
  const registry = await kafka.schemaRegistry();
  const { id } = await registry.register('orders', { type: 'map', values: 'int' });
  const topic = (await kafka.createTopic(name('orders'))).name;
  registry.onResponse('getSchema').delay(50);

  const app = kafka.run(async ({ brokers }) => {
    const { SchemaRegistry } = optionalClient('@kafkajs/confluent-schema-registry');
    const value = await new SchemaRegistry({ host: registry.url }).encode(id, { total: 5 });
    const producer = new Kafka({ brokers, logLevel: logLevel.NOTHING }).producer();
    await producer.connect();
    await producer.send({ topic, messages: [{ value }] });
    await producer.disconnect();
  });
  await app.result();
  await expect(kafka.topic(topic, { value: registry.codec() })).toHaveRecords([{ value: { total: 5 } }]);
});
