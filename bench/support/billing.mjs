// The app and the test of the rows five-records and crash.
import { expect } from 'expect';
import { startKafka } from 'kafka-double';
import { matchers } from 'kafka-double/matchers';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { CONTENDERS } from '../contenders/contenders.mjs';
import { median, millisecondsOf, repeat } from './sampling.mjs';

const FIRST_RUNS = 100;
const WARM_UP_RUNS = 200;
const MEASURED_RUNS = 200;

expect.extend(matchers);

export async function startBilling({ brokers }) {
  const client = new Kafka({ brokers, logLevel: logLevel.NOTHING });
  const producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  const consumer = client.consumer({ groupId: 'billing' });
  consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
  await producer.connect();
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) });
}

export async function placeFiveOrders(kafka) {
  const [orders, invoices] = [await kafka.createTopic('orders'), await kafka.createTopic('invoices')];
  await orders.append([...'abcde'].map((key) => ({ key, value: { total: 5 } })));
  return { orders, invoices };
}

/** Medians of the process's first runs and of warm ones, each with its cluster's start and stop. */
async function timeOnTheDouble(test) {
  const times = await repeat(WARM_UP_RUNS + MEASURED_RUNS, () =>
    millisecondsOf(async () => {
      const kafka = await startKafka({ target: 'double' });
      await test(kafka);
      await kafka.stop();
    }),
  );
  return { first: median(times.slice(0, FIRST_RUNS)), warm: median(times.slice(WARM_UP_RUNS)) };
}

/** One run, on a broker that is already up. */
async function timeOnServer(name, test) {
  const server = await CONTENDERS[name].serve();
  try {
    const kafka = await startKafka({ target: server.brokers.join() });
    return await millisecondsOf(() => test(kafka)).finally(() => kafka.stop());
  } finally {
    await server.stop();
  }
}

export async function timeTest(names, test) {
  const { first, warm } = await timeOnTheDouble(test);
  const others = {};
  for (const name of names.filter((name) => name !== 'double')) others[name] = await timeOnServer(name, test);
  return { first: { double: first, ...others }, warm: { double: warm, ...others } };
}
