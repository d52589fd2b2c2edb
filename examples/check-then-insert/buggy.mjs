// Ships each order once. Several instances run side by side.

import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', console.error);
const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'shipping' });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const order = String(message.key);
    // The bug: between the check and the insert, another instance can do both.
    const { rowCount } = await pool.query('SELECT FROM shipments WHERE order_id = $1', [order]);
    if (rowCount === 0) await pool.query('INSERT INTO shipments VALUES ($1)', [order]);
  },
});
