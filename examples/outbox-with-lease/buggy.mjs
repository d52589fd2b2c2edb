// Publishes the rows of the table `outbox`. A row is leased, so that other instances leave it alone meanwhile.
import { setTimeout } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';

// The bug: nobody takes over a lease that has run out.
const LEASE = `
  UPDATE outbox SET leased_until = now() + interval '30 seconds'
  WHERE leased_until IS NULL
  RETURNING id, key, payload`;

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', console.error);
const producer = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING }).producer();
await producer.connect();

for (;;) {
  for (const { id, key, payload } of (await pool.query(LEASE)).rows) {
    await producer.send({ topic: 'orders', messages: [{ key, value: JSON.stringify(payload) }] });
    await pool.query('DELETE FROM outbox WHERE id = $1', [id]);
  }
  await setTimeout(1000);
}
