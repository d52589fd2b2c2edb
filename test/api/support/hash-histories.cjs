// Usage: hash-histories.cjs <build directory> <seed> <runs>. Prints a hash of each run's history.
const assert = require('node:assert');
const { createHash } = require('node:crypto');
const { appendFile, readFile } = require('node:fs/promises');
const { join } = require('node:path');
const { CompressionTypes, Kafka, logLevel } = require('kafkajs');

const [directory, seed, runs] = process.argv.slice(2);
const { startKafka } = require(join(directory, 'src/index.js'));
const journal = join(directory, `journal-${process.pid}`);

async function app({ brokers }) {
  const client = new Kafka({ brokers, logLevel: logLevel.NOTHING });
  const [producer, consumer] = [
    client.producer(),
    client.consumer({ groupId: 'billing', sessionTimeout: 6000, maxWaitTimeInMs: 1000 }),
  ];
  await producer.connect();
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({
    async eachMessage({ message: { key } }) {
      await appendFile(journal, key);
      const { length } = await readFile(__filename);
      const messages = [{ key, value: `${length} ${Math.random()} ${Date.now()}` }];
      await producer.send({ topic: 'invoices', compression: CompressionTypes.GZIP, messages });
    },
  });
}

async function historyOfOneRun() {
  const topics = { orders: { partitions: 2 }, invoices: { partitions: 2 } };
  const kafka = await startKafka({
    target: 'double',
    brokers: 2,
    topics,
    seed: Number(seed),
    now: Date.UTC(2030, 0, 1),
  });
  const crash = kafka.onResponse('Produce', { process: 'first', skip: 1 }).crash();
  const first = kafka.run(app, { name: 'first' });
  kafka.run(app, { name: 'second' });
  await kafka.group('billing').ready({ members: 2 });
  await kafka.topic('orders').append([...'abcdef'].map((key) => ({ key, value: key })));
  await crash.reached();
  await first.restart();
  await kafka.settle({ quiet: '2s' });
  assert.ok((await kafka.topic('invoices').records()).length > 6);
  await kafka.stop();
  return JSON.stringify(kafka.history());
}

(async () => {
  for (let run = 0; run < Number(runs); run++)
    console.log(
      createHash('sha256')
        .update(await historyOfOneRun())
        .digest('hex'),
    );
})();
