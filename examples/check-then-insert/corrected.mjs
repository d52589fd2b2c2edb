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
    // The table's unique index makes the check and the insert one step.
    await pool.query('INSERT INTO shipments VALUES ($1) ON CONFLICT (order_id) DO NOTHING', [String(message.key)]);
  },
});
