// An entry file that loads a native client.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import '../../../matchers/runners/vitest.mjs';
import { cluster } from '../../api/support/cluster.js';
import { project, repository } from '../loader/support.mjs';

const SEND = `export async function send(confluent, key) {
  const producer = new confluent.KafkaJS.Kafka({ 'bootstrap.servers': process.env.KAFKA_BROKERS }).producer();
  await producer.connect();
  await producer.send({ topic: 'orders', messages: [{ key, value: String(process.pid) }] });
  await producer.disconnect();
}`;
const APPS = {
  'main.ts': `import * as confluent from '@confluentinc/kafka-javascript';
    import { send } from './send';
    enum Key { First = 'a' }
    if (import.meta.main) await send(confluent, Key.First + process.argv[2]);`,
  'late.mjs': `import { send } from './send.mjs';
    await send(await import('@confluentinc/kafka-javascript').then((all) => all.default), 'a' + process.argv[2]);`,
  'main.cjs': `const confluent = require('@confluentinc/kafka-javascript');
    if (require.main === module) import('./send.mjs').then(({ send }) => send(confluent, 'a' + process.argv[2]));`,
};

async function start(file) {
  const directory = project({ ...APPS, 'send.mjs': SEND });
  symlinkSync(join(repository, 'specs', 'node_modules'), join(directory, 'node_modules'));
  const kafka = await cluster({ topics: { orders: {} } });
  return { kafka, app: kafka.run(join(directory, file), { args: ['b'] }) };
}

test.for(Object.keys(APPS))('%s runs in a child, as one start', async (file) => {
  const { kafka, app } = await start(file);
  expect(await app.exited()).toBe(0);
  const [{ key, value }] = await kafka.topic('orders').records();
  expect([key, value === String(process.pid)]).toEqual(['ab', false]);
  const changes = kafka.history().flatMap(({ type, change }) => (type === 'process' ? change : []));
  expect(changes).toEqual(['started', 'exited']);
});

test('it stays in the process of a test that mocks the network', async () => {
  const { default: nock } = await import('nock');
  onTestFinished(() => nock.restore());
  const { kafka, app } = await start('main.cjs');
  await app.exited();
  await expect(kafka.topic('orders')).toHaveRecords([{ value: String(process.pid) }]);
});
