// Books each order once, and adds it to what its customer owes.

import { Kafka, logLevel } from 'kafkajs';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on('error', console.error);
const kafka = new Kafka({ brokers: process.env.KAFKA_BROKERS.split(','), logLevel: logLevel.NOTHING });
const consumer = kafka.consumer({ groupId: 'ledger' });
consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));

async function inTransaction(work) {
  const client = await pool.connect();
  client.on('error', console.error);
  try {
    await client.query('BEGIN');
    await work(client);
    await client.query('COMMIT');
  } catch (error) {
    // Closing the connection rolls the transaction back.
    client.release(error);
    throw error;
  }
  client.off('error', console.error).release();
}

await consumer.subscribe({ topic: 'orders', fromBeginning: true });
await consumer.run({
  async eachMessage({ message }) {
    const { customer, total } = JSON.parse(message.value);
    await inTransaction(async (client) => {
      const { rowCount } = await client.query('INSERT INTO bookings VALUES ($1) ON CONFLICT DO NOTHING', [
        String(message.key),
      ]);
      if (rowCount > 0)
        await client.query('UPDATE accounts SET owed = owed + $1 WHERE customer = $2', [total, customer]);
    });
  },
});
