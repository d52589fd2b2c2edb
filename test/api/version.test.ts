import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DOWNGRADE, UPGRADE, updateFeatures } from '../../specs/support/admin.js';
import { confluentClient, kafkajsClient } from '../../specs/support/clients.js';
import { alterConfigs, describeConfigs, GROUP, SET } from '../../specs/support/configs.js';
import { Errors, RawClient } from '../../specs/support/raw-client.js';
import { startKafka, UnsupportedOnTargetError } from '../../src/index.js';
import { apiName, stableVersions } from '../../src/kafka/protocol/apis.js';
import { decodeResponse } from '../../src/kafka/protocol/frames.js';
import { cluster, copier, keysOf } from './support/cluster.js';

/** What brokers of Kafka 3.9.1 and 4.0.1, newly formatted for KRaft, answered to ApiVersions version 4. */
const FRAMES = JSON.parse(readFileSync(new URL('support/api-versions-frames.json', import.meta.url), 'utf8'));
const SOFTWARE = { clientSoftwareName: 'raw', clientSoftwareVersion: '1' };

async function start(options) {
  const kafka = await cluster({ topics: { orders: {}, invoices: {} }, ...options });
  const raw = new RawClient(kafka);
  onTestFinished(() => raw.close());
  return { kafka, raw, connection: await raw.connect() };
}

const byName = (features) => Object.fromEntries(features.map((feature) => [feature.name, feature]));

describe.for(['3.9', '4.0'])('as Kafka %s', (version) => {
  test('the APIs and features are those of the real broker, less the versions that 4.0 removed', async () => {
    const real = decodeResponse('ApiVersions', 4, Buffer.from(FRAMES[version], 'base64')).body;
    const answer = await (await start({ version })).connection.call('ApiVersions', SOFTWARE);
    const oldest = (apiKey) => (apiName(apiKey) === 'Produce' ? 0 : stableVersions(apiName(apiKey))[0]);
    expect(answer.apiKeys).toEqual(real.apiKeys.map((api) => ({ ...api, minVersion: oldest(api.apiKey) })));
    expect(byName(answer.supportedFeatures)).toEqual(byName(real.supportedFeatures));
    expect(byName(answer.finalizedFeatures)).toEqual(byName(real.finalizedFeatures));
  });

  test.for([
    ['Produce', 13],
    ['ShareGroupHeartbeat', 1],
    ['StreamsGroupHeartbeat', 0],
  ])('%s version %i closes the connection', async ([api, apiVersion]) => {
    const { connection } = await start({ version });
    await expect(connection.call(api, { acks: 1 }, apiVersion)).rejects.toThrow('The connection closed');
  });

  test('an app and the handles work', async () => {
    const { kafka } = await start({ version, brokers: [0, 1, 2] });
    await kafka.topic('orders').append([{ key: 'a', value: '1' }]);
    kafka.run(copier());
    const group = kafka.group('billing');
    await group.ready();
    await kafka.until(async () => (await group.lag()) === 0);
    await group.moveCoordinator();
    await kafka.topic('orders').partition(0).moveLeader();
    await kafka.settle();
    expect(await keysOf(kafka.topic('invoices'))).toEqual(['a']);
    expect(await group.offsets()).toEqual({ orders: { 0: 1 } });
    expect(await kafka.metrics()).toMatchObject({ OfflinePartitionsCount: 0 });
  });

  test.for([kafkajsClient, confluentClient])('$library commits a transaction', async (client) => {
    const { kafka } = await start({ version });
    await kafka
      .run(async ({ brokers }) => {
        const producer = await client.producer(brokers, { transactionalId: 'tx', idempotent: true });
        const transaction = await producer.transaction();
        await transaction.send({ topic: 'orders', messages: [{ key: 'a', value: '1' }] });
        await transaction.commit();
        await producer.disconnect();
      })
      .result();
    await kafka.until(async () => (await keysOf(kafka.topic('orders'))).join() === 'a');
  });

  test('metadata.version goes down to its last change of format, and no higher than its own', async () => {
    const { connection } = await start({ version });
    const [lowest, highest] = version === '3.9' ? [17, 21] : [23, 25];
    const update = (level, type) => updateFeatures(connection, [['metadata.version', level, type]], true);
    const call = connection.call.bind(connection);
    connection.call = (api, body) => call(api, body, 1);
    expect(await update(lowest, DOWNGRADE)).toBe('NONE');
    expect(await update(lowest - 1, DOWNGRADE)).toBe('INVALID_UPDATE_VERSION');
    expect(await update(highest + 1, UPGRADE)).toBe('INVALID_UPDATE_VERSION');
  });

  test('no real target is launched', async () => {
    await expect(startKafka({ version, target: 'jvm' })).rejects.toThrow(UnsupportedOnTargetError);
  });
});

test.for([
  ['3.9', Errors.UNSUPPORTED_VERSION, 'INVALID_REQUEST'],
  ['4.0', Errors.NONE, 'NONE'],
])('Kafka %s answers a KIP-848 member with %i, and group settings with %s', async ([version, joining, settings]) => {
  const { raw } = await start({ version });
  const connection = await raw.connect();
  await raw.retry(async () => (await connection.call('FindCoordinator', { key: 'g' }, 3)).errorCode === Errors.NONE);
  const join = { groupId: 'g', rebalanceTimeoutMs: 1000, subscribedTopicNames: ['orders'], topicPartitions: [] };
  expect((await connection.call('ConsumerGroupHeartbeat', join, 0)).errorCode).toBe(joining);
  expect((await describeConfigs(connection, GROUP, 'g')).error).toBe(settings);
  expect(await alterConfigs(connection, GROUP, 'g', [[SET, 'consumer.session.timeout.ms', '50000']])).toBe(settings);
});

test('only Kafka 3.9 takes a timestamp far in the future', async () => {
  const append = async (version) => {
    const { kafka } = await start({ version });
    await kafka.topic('orders').append({ value: 'a', timestamp: kafka.clock.now() + 7_200_000 });
  };
  await append('3.9');
  await expect(append('4.0')).rejects.toThrow('INVALID_TIMESTAMP');
});

test.for([
  [{ version: 4.0 }, /"version".*one of '3.9', '4.0', '4.3', but got 4/],
  [{ version: '3.9', features: { 'transaction.version': 2 } }, /no such field for Kafka 3.9/],
  [
    { version: '4.0', features: { 'share.version': 1 } },
    /Use any of eligible.leader.replicas.version, group.version, tr/,
  ],
  [{ brokers: [] }, /ids from 0 to 2147483646 in ascending order/],
  [{ brokers: [1, 1] }, /ascending order/],
  [{ brokers: [-1] }, /ascending order/],
  [{ brokers: ['0'] }, /ascending order/],
  [{ config: { 'replica.lag.time.max.ms': 100 } }, /"replica.fetch.wait.max.ms" is 500, but must not exceed/],
  [{ config: { 'log.retention.hours': 0 } }, /"log.retention.ms" must be at least 1, or -1/],
])('refuses %j', async ([options, message]) => {
  await expect(startKafka(options)).rejects.toThrow(message);
});
