import { createHash } from 'node:crypto';
import Redis from 'ioredis';
import pg from 'pg';
import { beforeAll, expect, test } from 'vitest';
import { matchers } from '../../matchers/index.js';
import { startKafka } from '../../src/index.js';
import { kafkajs, sleep } from '../api/support/cluster.js';
import { startPostgres, startRedis } from './support/servers.js';

const SCHEMA = `CREATE TABLE totals (total int); INSERT INTO totals VALUES (0);
  CREATE TABLE shipments (id text PRIMARY KEY, at timestamptz DEFAULT now())`;

// Without the runner's adapter, which keeps every cluster until its test ends.
expect.extend(matchers);

/** Concurrent calls, a lock that is waited for, a lifetime, a blocking read and a notification. */
async function shipper({ brokers }) {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
  const [redis, blocking] = [new Redis(process.env.REDIS_URL), new Redis(process.env.REDIS_URL)];
  const listener = await pool.connect();
  listener.on('notification', () => redis.incr('heard'));
  await listener.query('LISTEN shipped');
  void (async () => {
    for (;;) if (await blocking.blpop('labels', 7)) await redis.incr('printed');
  })();
  const consumer = kafkajs(brokers).consumer({ groupId: 'shipping' });
  await consumer.subscribe({ topic: 'orders', fromBeginning: true });
  await consumer.run({
    async eachMessage({ message }) {
      const id = String(message.key);
      while (!(await redis.set(`lock:${id}`, '1', 'PX', 45_500, 'NX'))) await sleep(4000);
      const client = await pool.connect();
      await client.query('BEGIN');
      await Promise.all([
        client.query('UPDATE totals SET total = total + 1'),
        pool.query('SELECT * FROM shipments'),
        redis.rpush('labels', id),
      ]);
      await sleep(200);
      await client.query('INSERT INTO shipments VALUES ($1) ON CONFLICT DO NOTHING', [id]);
      await client.query('NOTIFY shipped; COMMIT');
      client.release();
    },
  });
}

async function historyWith(open) {
  const kafka = await startKafka({ target: 'double', now: 0, seed: 7, topics: { orders: { partitions: 2 } } });
  const [database, redis] = await open(kafka);
  await kafka
    .topic('orders')
    .append([0, 1, 0].map((partition, index) => ({ key: `order-${index}`, value: '', partition })));
  const crash = kafka.onRequest('postgres', { statement: 'COMMIT', skip: 1 }).crash();
  const apps = ['one', 'two'].map((name) =>
    kafka.run(shipper, { name, env: { DATABASE_URL: database.url, REDIS_URL: redis.url } }),
  );
  await crash.reached();
  await apps.find(({ name }) => name === kafka.history().findLast(({ type }) => type === 'fault').process).restart();
  await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(async () =>
    (await database.query('SELECT id FROM shipments')).map(({ id }) => id),
  );
  const [history, timeline] = [kafka.history(), kafka.timeline()];
  await kafka.stop();
  expect(timeline).toMatch(/SET lock:order-\d -> nothing/);
  return { digest: createHash('sha1').update(JSON.stringify(history)).digest('hex'), timeline };
}

async function expectOneHistory(runs, open) {
  const first = await historyWith(open);
  for (let run = 1; run < runs; run++) expect(await historyWith(open)).toEqual(first);
}

test('100 runs on the servers that the cluster provides give one history', () =>
  expectOneHistory(100, (kafka) => Promise.all([kafka.postgres({ schema: SCHEMA }), kafka.redis()])));

let own;
beforeAll(async () => {
  own = await Promise.all([startPostgres(), startRedis()]);
  return () => Promise.all(own.map((server) => server.stop()));
});

test("runs on the user's own servers give one history", () =>
  expectOneHistory(20, async () => {
    await Promise.all([own[0].query(`DROP TABLE IF EXISTS totals, shipments; ${SCHEMA}`), own[1].call('FLUSHALL')]);
    return own;
  }));
