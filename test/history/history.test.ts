import { expect, test } from 'vitest';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { Errors } from '../../src/kafka/protocol/error-codes.js';
import { readBatches } from '../../src/kafka/protocol/records/record-batch.js';
import { batchOf, producedAt, produceOf, Script, START } from './support/script.js';

const lastBody = (script, type) => script.history.events().findLast((event) => event.type === type).body;
const sentBatches = (script) => lastBody(script, 'request').topicData[0].partitionData[0].records;

test('an exchange is two events that hold the fields of their version', () => {
  const script = new Script();
  const client = script.connect({ process: 'billing' });
  script.time += 5;
  client.call(
    'Heartbeat',
    { groupId: 'g', generationId: 3, memberId: 'm' },
    { errorCode: Errors.REBALANCE_IN_PROGRESS },
    0,
  );

  const on = { connection: 1, broker: 1, process: 'billing' };
  const message = { time: START + 5, ...on, clientId: 'app', api: 'Heartbeat', version: 0, correlationId: 1 };
  expect(script.history.events()).toStrictEqual([
    { time: START, type: 'connection', ...on, change: 'opened' },
    { ...message, type: 'request', body: { groupId: 'g', generationId: 3, memberId: 'm' } },
    { ...message, type: 'response', body: { errorCode: 27, errorName: 'REBALANCE_IN_PROGRESS' } },
  ]);
});

test("the broker's own answer is an event where the client got another, or none", () => {
  const script = new Script();
  const client = script.connect();
  client.send('Heartbeat', {}).apply({}).respond({ errorCode: Errors.ILLEGAL_GENERATION });
  client.send('Heartbeat', {}).apply({});
  const types = script.history.events().map(({ type }) => type);
  expect(types).toEqual(['connection', 'request', 'applied', 'response', 'request', 'applied']);
});

test('ports and secrets are left out', () => {
  const script = new Script();
  const client = script.connect();
  client.call('Metadata', {}, { brokers: [{ nodeId: 1, host: 'localhost', port: 54321 }] });
  client.call(
    'DescribeConfigs',
    {},
    { results: [{ configs: [{ name: 'advertised.listeners', value: 'PLAINTEXT://localhost:54321' }] }] },
  );
  client.call('SaslAuthenticate', { authBytes: Buffer.from('hunter2') });
  const json = JSON.stringify(script.history.events());
  expect(json).toContain('advertised.listeners');
  expect(json).not.toContain('54321');
  expect(json).not.toContain(Buffer.from('hunter2').toString('base64'));
});

test('a topic that a request gives by id is named', () => {
  const script = new Script();
  const client = script.connect();
  const topicId = 'q1Sh-9_ISia_zwGINzRvyQ';
  client.call('Metadata', {}, { topics: [{ name: 'orders', topicId }] });
  client.call('Fetch', { topics: [{ topicId }] });
  expect(lastBody(script, 'request').topics).toEqual([{ topic: 'orders', topicId, partitions: [] }]);
});

test.each(['none', 'gzip'])('a batch with compression %s is summarised, with its first records', (compression) => {
  const script = new Script();
  const batch = batchOf([...'abcdefg'], { compression, producerId: 7, producerEpoch: 1, baseSequence: 4 });
  script.connect().produce('orders', batch, 0);
  expect(sentBatches(script)).toStrictEqual([
    {
      baseOffset: 0,
      lastOffset: 6,
      count: 7,
      bytes: batch.length,
      crc: readBatches([batch])[0].crc,
      compression,
      producerId: 7,
      producerEpoch: 1,
      baseSequence: 4,
      transactional: false,
      preview: [...'abcde'].map((key) => ({ key, value: 'v' })),
    },
  ]);
});

test('only the start of a large batch is kept', () => {
  const script = new Script();
  const batch = batchOf(['a', 'b'], { value: 'é'.repeat(500_000) });
  const client = script.connect();
  client.fetch('orders', 0, [batch]);
  client.produce('orders', batch, 0);

  expect(sentBatches(script)).toMatchObject([
    { count: 2, bytes: batch.length, preview: [{ key: 'a', value: `${'é'.repeat(50)}…` }] },
  ]);
  const [fetch, produce] = script.history.recording.entries.filter(({ kind }) => kind === 'response');
  const [fetched] = fetch.exchange.response.body.responses[0].partitions[0].records;
  const [sent] = produce.exchange.request.body.topicData[0].partitionData[0].records;
  expect(Math.max(fetched.buffer.byteLength, sent.buffer.byteLength)).toBeLessThanOrEqual(Buffer.poolSize);
});

test('a batch that is damaged at any byte can still be told', () => {
  const whole = batchOf(['a', 'b']);
  const script = new Script();
  const client = script.connect();
  for (let at = 0; at < whole.length; at++) {
    const damaged = Buffer.from(whole).fill(0xff, at, at + 1);
    client
      .send('Produce', produceOf('orders', damaged), 9)
      .apply(producedAt('orders', { errorCode: Errors.CORRUPT_MESSAGE }))
      .respond();
  }
  expect(script.history.events()).toHaveLength(1 + 2 * whole.length);
  expect(script.history.timeline()).toContain('CORRUPT_MESSAGE');
});

test('watchers see traffic, and listeners what is recorded', () => {
  const script = new Script();
  const seen = [];
  script.history.watch({ requested: (link, { api }) => seen.push(`${api} on ${link.id}`) });
  script.history.onRecord(({ type }) => seen.push(type));
  script.connect().call('Heartbeat', {});
  script.history.record({ type: 'topic', topic: 'orders', change: 'created' });
  expect(seen).toEqual(['Heartbeat on 1', 'topic']);
  expect(script.history.requests('Heartbeat')).toMatchObject([
    { request: createRequest('Heartbeat', {}, { correlationId: 1, clientId: 'app' }) },
  ]);
  expect(script.history.requests('Fetch')).toEqual([]);
});

test('an unknown format is refused', () => {
  expect(() => new Script().history.timeline('svg')).toThrow(`expected 'text' or 'html', but got 'svg'`);
});

test.for([
  'delegation.token.secret.key',
  'sasl.oauthbearer.client.credentials.client.secret',
  'sasl.oauthbearer.assertion.private.key.passphrase',
  'listener.name.outside.ssl.keystore.certificate.chain',
])('the value of %s is left out', (name) => {
  const script = new Script();
  const configs = [name, 'log.retention.ms'].map((key) => ({ name: key, value: '1' }));
  script.connect().call('IncrementalAlterConfigs', { resources: [{ configs }] });
  expect(lastBody(script, 'request').resources[0].configs.map(({ value }) => value)).toEqual([undefined, '1']);
});
