/** A program that writes after three minutes, and has a timer every second until then. */
export const LATE_WRITER = `
  const producer = new (require('kafkajs').Kafka)({ brokers: [process.env.KAFKA_BROKERS], logLevel: 0 }).producer();
  setInterval(() => {}, 1000);
  setTimeout(async () => {
    await producer.connect();
    await producer.send({ topic: 'invoices', messages: [{ value: '' }] });
    process.exit();
  }, 180_000);`;
