import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Redis } from 'ioredis';
import { kafkaTest } from 'kafka-double/vitest';
import pg from 'pg';
import { expect } from 'vitest';
import { connect, topics } from './support/billing.js';

const test = kafkaTest({ topics });

async function startPayments({ brokers }: { brokers: string[] }) {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
  const redis = new Redis(String(process.env.REDIS_URL));
  const consumer = connect(brokers).consumer({ groupId: 'payments' });
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({
    async eachMessage({ message: { key } }) {
      // kafkajs never retries after a TypeError, which is what fetch throws.
      await fetch(`${process.env.PAY_URL}/charges`, { method: 'POST' }).catch((cause) => {
        throw new Error('The charge failed', { cause });
      });
      await pool.query('INSERT INTO invoices VALUES ($1) ON CONFLICT DO NOTHING', [String(key)]);
      await redis.set(`paid:${key}`, '1');
    },
  });
}

test('is charged again after each fault', async ({ kafka, onTestFinished }) => {
  let charges = 0;
  const server = createServer((_request, response) => response.end(String(++charges)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const PAY_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await kafka.topic('orders').append({ key: 'a', value: '5' });
  // SAMPLE docs/concepts/calls.md#rules
  // SAMPLE docs/reference/servers.md#postgresql-and-redis-for-a-test
  expect(charges).toBe(4);
});
