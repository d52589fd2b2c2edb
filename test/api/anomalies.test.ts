import { kafkaTest } from 'kafka-double/vitest';
import { describe, expect } from 'vitest';
import { anomalies, billing, ORDERS, send } from '../../specs/support/history.js';
import { buildBatch, RawClient } from '../../specs/support/raw-client.js';
import { ANOMALY_KINDS } from '../../src/history/anomalies/anomaly.js';

const test = kafkaTest({ topics: { orders: {}, invoices: {} } });
const withTwoReplicas = kafkaTest({ brokers: 2, topics: { orders: { replicas: [[1, 2]] } } });

const leaderIs = (kafka, id) =>
  kafka.until(async () => (await kafka.topic('orders').partition(0).describe()).leader === id);

describe('a lost write', () => {
  async function loseWithLeader(kafka) {
    await kafka.broker(2).stallReplication();
    await send(kafka, 'orders', ['a'], { acks: 1 });
    await kafka.broker(1).crash();
    await kafka.broker(2).heal();
    await leaderIs(kafka, 2);
  }

  withTwoReplicas('is found where acks=1 was not enough', async ({ kafka }) => {
    await loseWithLeader(kafka);
    expect(await anomalies(kafka)).toEqual([
      'lost-write: send-a wrote orders[0] offset 0 (key=a), acknowledged with acks=1, but the log now ends before it',
    ]);
  });

  withTwoReplicas('makes offsets inconsistent once another takes its place', async ({ kafka }) => {
    await loseWithLeader(kafka);
    await send(kafka, 'orders', ['b']);
    expect(await anomalies(kafka)).toEqual([
      'lost-write: send-a wrote orders[0] offset 0 (key=a), acknowledged with acks=1, but the log now has key=b there',
      'inconsistent-offsets: send-a wrote orders[0] offset 0 (key=a), but send-b wrote orders[0] offset 0 (key=b)',
    ]);
  });

  test('is found for an append that never reached the disk', async ({ kafka }) => {
    await kafka.topic('orders').append(ORDERS.slice(0, 2));
    await kafka.broker(1).crash({ loseUnflushed: true });
    await kafka.broker(1).restart();
    expect(await anomalies(kafka)).toEqual([
      'lost-write: test wrote orders[0] offsets 0-1 (key=a, key=b), acknowledged with acks=all, but the log now ends before it',
    ]);
  });

  withTwoReplicas('is not one that is still above the high watermark', async ({ kafka }) => {
    await kafka.broker(2).stallReplication();
    await send(kafka, 'orders', ['a'], { acks: 1 });
    expect(await anomalies(kafka, { quiet: '1s' })).toEqual([]);
    expect(await kafka.topic('orders').records()).toEqual([]);
  });
});

test('an idempotent batch is a duplicate if it comes again once its producer is forgotten', async ({ kafka }) => {
  const connection = await new RawClient(kafka).connect();
  const { producerId } = await kafka.until(async () => {
    const answer = await connection.call('InitProducerId', { transactionalId: null });
    return answer.errorCode === 0 && answer;
  });
  const records = [{ timestamp: kafka.clock.now(), key: Buffer.from('a'), value: Buffer.from('v') }];
  const { bytes } = buildBatch(records, { producerId, producerEpoch: 0, baseSequence: 0 });
  const request = { acks: -1, timeoutMs: 1000, topicData: [{ name: 'orders', partitionData: [{ records: [bytes] }] }] };

  await connection.call('Produce', request, 9);
  await connection.call('Produce', request, 9);
  expect(await anomalies(kafka)).toEqual([]);

  await kafka.clock.advance('2d');
  await (await new RawClient(kafka).connect()).call('Produce', request, 9);
  expect(await anomalies(kafka)).toEqual([
    `duplicate: orders[0] offset 1 (key=a) repeats offset 0, though both are sequence 0 of idempotent producer ${producerId}`,
  ]);
});

describe('a commit past an unread record', () => {
  test('is not a first start at latest, but is a second', async ({ kafka }) => {
    const orders = kafka.topic('orders');
    await orders.append(ORDERS[0]);
    const app = kafka.run(billing({ fromBeginning: false }), { name: 'billing' });
    await kafka.group('billing').ready();
    await app.crash();
    await orders.append(ORDERS[1]);
    await app.restart();
    await kafka.group('billing').ready();
    await orders.append(ORDERS[2]);
    expect(await anomalies(kafka)).toEqual([
      'commit-past-unread: billing committed offset 3 for group billing, but the group had not read orders[0] offset 1 (key=b)',
    ]);
  });
});

describe.for([{}, { transactionalId: 'tx' }])('a sound app with %o has no anomaly', (settings) => {
  const onThreeBrokers = kafkaTest({ brokers: 3, topics: { orders: { partitions: 3 }, invoices: { partitions: 2 } } });
  const apis = settings.transactionalId ? ['Produce', 'TxnOffsetCommit', 'EndTxn'] : ['Produce', 'OffsetCommit'];
  const points = apis.flatMap((api) => ['onRequest', 'onResponse'].map((phase) => [phase, api]));

  onThreeBrokers.for(points)(
    'after a crash at %s of %s, a rebalance and the loss of a broker',
    async ([phase, api], { kafka }) => {
      await kafka.topic('orders').append(ORDERS.slice(0, 3));
      const crash = kafka[phase](api, { skip: 1 }).crash();
      const app = kafka.run(billing(settings));
      await crash.reached();
      await app.restart();
      await expect(kafka.group('billing')).toHaveNoLag();
      await kafka.group('billing').rebalance();
      await kafka.broker(2).crash();
      await kafka.topic('orders').append(ORDERS.slice(3));
      await kafka.clock.advance('30s');
      await app.restart();
      await expect(kafka.topic('orders')).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
      await expect(kafka).toHaveNoAnomalies();
    },
  );
});

describe('the matcher refuses', () => {
  test('a history in which nothing was written or consumed, also under not', async ({ kafka }) => {
    await expect(expect(kafka).toHaveNoAnomalies({ realTimeout: 200 })).rejects.toThrow(
      'Nothing was ever written or consumed',
    );
    await expect(expect(kafka).not.toHaveNoAnomalies()).rejects.toThrow('Nothing was ever written or consumed');
  });

  test('a subject that is not a cluster', async ({ kafka }) => {
    await expect(expect(kafka.topic('orders')).toHaveNoAnomalies()).rejects.toThrow('but got the topic "orders"');
  });

  test.for([
    ['lost-write', 'expected a list'],
    [['lost'], "expected one of 'lost-write'"],
    [ANOMALY_KINDS, 'some kind left to check'],
  ])('to ignore %o', async ([ignore, problem], { kafka }) => {
    await expect(expect(kafka).toHaveNoAnomalies({ ignore })).rejects.toThrow(problem);
  });
});
