import { expect, test } from 'vitest';
import { cluster, kafkajs } from '../../api/support/cluster.js';
import { Script } from '../support/script.js';

test('a denial says who was denied', async () => {
  const kafka = await cluster({ topics: { orders: {} }, security: { users: { alice: 'secret' }, acls: [] } });
  const app = kafka.run(async ({ brokers, clientSettings }) => {
    const producer = kafkajs(brokers, clientSettings().kafkajs).producer();
    await producer.connect();
    await producer.send({ topic: 'orders', messages: [{ value: 'a' }] });
  });
  await expect(app.result()).rejects.toThrow('Not authorized');
  expect(kafka.timeline()).toContain('TOPIC_AUTHORIZATION_FAILED as User:alice');
  const principalsOf = (api) =>
    new Set(
      kafka.history().flatMap((event) => (event.type === 'response' && event.api === api ? [event.principal] : [])),
    );
  expect([...principalsOf('SaslHandshake'), ...principalsOf('Metadata')]).toEqual([undefined, 'User:alice']);
});

test('a throttled answer says for how long', () => {
  const script = new Script();
  script.connect().call('CreateTopics', { topics: [{ name: 'orders' }] }, { throttleTimeMs: 250 });
  expect(script.history.timeline()).toContain('ok, throttled for 250 ms');
});
