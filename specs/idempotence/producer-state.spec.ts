import { expect } from 'vitest';
import { HOUR_MS, RawPartition } from '../support/records.js';
import { testOnOwnCluster } from '../support/test.js';

const OUT_OF_ORDER = 'OUT_OF_ORDER_SEQUENCE_NUMBER';

const test = testOnOwnCluster({
  brokers: 2,
  config: {
    'producer.id.expiration.ms': HOUR_MS,
    'producer.id.expiration.check.interval.ms': 200,
    'broker.heartbeat.interval.ms': 500,
    'broker.session.timeout.ms': 4000,
  },
});
const at = (baseSequence, producerId = 7) => ({ producerId, producerEpoch: 0, baseSequence });

function reaches(kafka, { topic }, state) {
  return kafka.waitFor(async () => expect(await kafka.topic(topic).partition(0).describe()).toMatchObject(state));
}

async function moveLeader(kafka, partition, to) {
  await kafka.topic(partition.topic).partition(0).moveLeader(to);
  await partition.findLeader();
}

test('a producer expires by the timestamps of its records, and its retry is then stored again', async ({
  kafka,
  raw,
  name,
}) => {
  const partition = await RawPartition.create({ kafka, raw, name });
  const old = partition.batch([{ timestamp: kafka.clock.now() - HOUR_MS, value: Buffer.from('old') }], at(0));
  await partition.produce(old);
  await partition.write(['recent'], at(0, 8));

  await raw.retry(async () => (await partition.producers()).length === 1);
  expect(await partition.producers()).toMatchObject([{ producerId: 8 }]);
  await partition.produce(old);
  await partition.write(['recent'], at(0, 8));
  expect(await partition.values()).toEqual(['old', 'recent', 'old']);
});

test('a follower that takes over knows the last five batches', async ({ kafka, raw, name }) => {
  const partition = await RawPartition.create({ kafka, raw, name }, { replicas: [[1, 2]] });
  for (let sequence = 0; sequence < 6; sequence++) await partition.write(['a'], at(sequence));
  expect(await partition.producers(await raw.connect(2))).toMatchObject([{ producerId: 7, lastSequence: 5 }]);

  await moveLeader(kafka, partition, 2);
  expect(await partition.write(['a'], at(1))).toBe(1);
  expect(await partition.write(['a'], at(0))).toBe(OUT_OF_ORDER);
  expect(await partition.write(['a'], at(6))).toBe(6);
});

test('after a controlled restart only the last batch is known', async ({ kafka, raw, name }) => {
  const partition = await RawPartition.create({ kafka, raw, name }, { replicas: [[2]] });
  await partition.write(['a'], at(0));
  await partition.write(['b'], at(1));

  await kafka.broker(2).stop();
  await kafka.broker(2).restart();
  await partition.findLeader();
  expect(await partition.write(['b'], at(1))).toBe(1);
  expect(await partition.write(['a'], at(0))).toBe(OUT_OF_ORDER);
});

test('a leader that comes back and truncates forgets the batches that it lost', async ({ kafka, raw, name }) => {
  const partition = await RawPartition.create({ kafka, raw, name }, { replicas: [[1, 2]] });
  await partition.write(['kept'], at(0));
  await kafka.broker(2).stallReplication();
  expect(await partition.write(['lost'], { ...at(1), acks: 1 })).toBe(1);
  expect(await partition.write(['lost'], { ...at(0, 8), acks: 1 })).toBe(2);

  await kafka.broker(1).crash();
  await reaches(kafka, partition, { leader: 2 });
  await kafka.broker(2).heal();
  await partition.findLeader();
  expect(await partition.write(['next'], at(2))).toBe(OUT_OF_ORDER);
  await partition.write(['plain']);

  await kafka.broker(1).restart();
  await reaches(kafka, partition, { isr: expect.arrayContaining([1, 2]) });
  await moveLeader(kafka, partition, 1);
  expect(await partition.producers()).toMatchObject([{ producerId: 7, lastSequence: 0 }]);
  expect(await partition.write(['again'], at(1))).toBe(2);
  expect(await partition.values()).toEqual(['kept', 'plain', 'again']);
});
