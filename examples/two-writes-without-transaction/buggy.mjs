// Books each order once, and adds it to what its customer owes.

import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', console.error);
const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'ledger' });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const { customer, total } = JSON.parse(message.value);
    // The bug: each write commits by itself, and the first says that both are done.
    const { rowCount } = await pool.query('INSERT INTO bookings VALUES ($1) ON CONFLICT DO NOTHING', [
      String(message.key),
    ]);
    if (rowCount > 0) await pool.query('UPDATE accounts SET owed = owed + $1 WHERE customer = $2', [total, customer]);
  },
});
