import { CONTENDERS } from '../contenders/contenders.mjs';
import { inFreshProcess } from '../support/fresh-process.mjs';
import { atMost, belowKfake } from '../support/goals.mjs';
import { clientOf, connectProducer } from '../support/kafkajs.mjs';
import { interleave, medians } from '../support/sampling.mjs';

/** Gives the time of its arrival. */
async function passOneRecord(server, now) {
  const client = clientOf(server);
  const [admin, consumer] = [client.admin(), client.consumer({ groupId: 'first' })];
  await admin.connect();
  await admin.createTopics({ topics: [{ topic: 'first', numPartitions: 1 }], waitForLeaders: false });
  const producer = await connectProducer(server);
  await producer.send({ topic: 'first', messages: [{ value: 'hello' }] });
  await consumer.subscribe({ topics: ['first'], fromBeginning: true });
  return new Promise((resolve, reject) => {
    consumer.run({ eachMessage: async () => resolve(now()) }).catch(reject);
  });
}

/** For a fresh process, in which kafkajs is loaded and kafka-double is not. */
export async function timeFirstRecord(name) {
  // Bound now, since inside `run` the global one reads the cluster's clock.
  const now = performance.now.bind(performance);
  const start = now();
  const server = await CONTENDERS[name === 'run' ? 'double' : name].start();
  const pass = (context) => passOneRecord(context, now);
  const receivedAt = await (name === 'run' ? server.run(pass).result() : pass(server));
  await server.stop();
  return receivedAt - start;
}

export async function measure(names) {
  const rounds = (name) => (name === 'real' ? 3 : 11);
  const sample = (name) => inFreshProcess(import.meta.url, 'timeFirstRecord', name);
  const { run, ...values } = medians(await interleave([...names, 'run'], { rounds }, sample));
  return [
    belowKfake({ work: 'Import, start, first record through a group', unit: 'ms', values }),
    atMost(100, {
      work: "The same, with the double's client under `run`",
      unit: 'ms',
      values: { ...values, double: run },
    }),
  ];
}
