import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'expect';
import { startKafka } from 'kafka-double';
import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';
import { placeFiveOrders, startBilling } from '../support/billing.mjs';
import { atMost } from '../support/goals.mjs';
import { interleave, medians, millisecondsOf } from '../support/sampling.mjs';

const schema = 'CREATE TABLE invoices (id text PRIMARY KEY, sent boolean DEFAULT false)';
const openPool = () => new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', () => {});

async function startCharging({ brokers }) {
  const pool = openPool();
  const consumer = new Kafka({ brokers, logLevel: logLevel.NOTHING }).consumer({ groupId: 'billing' });
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({
    async eachMessage({ message }) {
      await (await fetch(process.env.PAY_URL, { method: 'POST', body: message.key })).text();
      await pool.query('INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING', [String(message.key)]);
    },
  });
}

async function startRelay({ brokers }) {
  const pool = openPool();
  const producer = new Kafka({ brokers, logLevel: logLevel.NOTHING }).producer();
  await producer.connect();
  for (;;) {
    const { rows } = await pool.query('UPDATE invoices SET sent = true WHERE NOT sent RETURNING id');
    for (const { id } of rows) await producer.send({ topic: 'invoices', messages: [{ key: id, value: '' }] });
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

async function crashAndRestart(crash, app) {
  await crash.reached();
  await app.restart();
}

const TESTS = {
  async kafkaAlone(kafka) {
    const { orders, invoices } = await placeFiveOrders(kafka);
    await crashAndRestart(kafka.onRequest('Produce', { skip: 2 }).crash(), kafka.run(startBilling));
    await expect(orders).toBeDeliveredAtLeastOnce(invoices);
  },
  async withCalls(kafka, PAY_URL) {
    const [database, { orders }] = [await kafka.postgres({ schema }), await placeFiveOrders(kafka)];
    const crash = kafka.onRequest('postgres', { skip: 2 }).crash();
    await crashAndRestart(crash, kafka.run(startCharging, { env: { DATABASE_URL: database.url, PAY_URL } }));
    await expect(orders).toBeDeliveredAtLeastOnce(async () =>
      (await database.query('SELECT id FROM invoices')).map(({ id }) => id),
    );
  },
  async polling(kafka) {
    const [database, invoices] = [await kafka.postgres({ schema }), await kafka.createTopic('invoices')];
    await database.query("INSERT INTO invoices VALUES ('a')");
    kafka.run(startRelay, { env: { DATABASE_URL: database.url } });
    await expect(invoices).toHaveRecords([{ key: 'a' }]);
  },
};

export async function measure() {
  const server = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const rounds = (name) => (name === 'polling' ? 11 : 101);
  const samples = await interleave(Object.keys(TESTS), { rounds, warmUp: 20 }, (name) =>
    millisecondsOf(async () => {
      const kafka = await startKafka({ target: 'double' });
      await TESTS[name](kafka, `http://127.0.0.1:${server.address().port}/charges`);
      await kafka.stop();
    }),
  );
  const { kafkaAlone, withCalls, polling } = medians(samples);
  return [
    atMost(100, {
      work: 'A crash run with five queries and five HTTP calls',
      unit: 'ms',
      values: { double: withCalls },
    }),
    atMost(4, {
      work: 'The same, over a run with Kafka alone',
      unit: 'times',
      values: { double: withCalls / kafkaAlone },
    }),
    atMost(2000, { work: 'A matcher on an app that polls every 200 ms', unit: 'ms', values: { double: polling } }),
  ];
}
