import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { formatAddress } from '../../../src/base/address.js';
import { UnsupportedOnTargetError } from '../../../src/base/errors.js';
import { errorName } from '../../../src/kafka/protocol/error-codes.js';
import { launchRealCluster } from '../../../src/targets/real/launch.js';
import { ask } from '../../../src/targets/real/probe.js';

let cluster;
let machines;

beforeAll(async () => {
  cluster = await launchRealCluster(process.env.KAFKA_DOUBLE_TARGET === 'container' ? 'container' : 'jvm', {
    brokerIds: [1, 2, 5],
    config: {
      'broker.heartbeat.interval.ms': '500',
      'broker.session.timeout.ms': '5000',
      'auto.leader.rebalance.enable': 'false',
      'num.partitions': '4',
      // With an authorizer the nodes sign in to each other, which their links must see through.
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': 'true',
    },
    racks: new Map([[2, 'Zürich \\ west']]),
    features: { 'transaction.version': 1 },
  });
  machines = cluster.machines;
});
afterAll(() => cluster?.stop());

const on = (id, api, draft) => ask(cluster.addresses.get(id), api, draft);
const eventually = (read) => expect.poll(read, { timeout: 90_000, interval: 100 });
const liveBrokers = async (id) => (await on(id, 'Metadata', { topics: [] })).brokers.map(({ nodeId }) => nodeId).sort();
const partitionsOf = async (name, id) =>
  (await on(id, 'Metadata', { topics: [{ name }], allowAutoTopicCreation: false })).topics[0].partitions;
const leaderOf = async (name, id) => (await partitionsOf(name, id))[0]?.leaderId;

async function createTopic(name, brokerIds) {
  const topic = { name, numPartitions: -1, replicationFactor: -1, assignments: [{ partitionIndex: 0, brokerIds }] };
  const create = async () => errorName((await on(1, 'CreateTopics', { topics: [topic] })).topics[0].errorCode);
  await eventually(create).toMatch(/^(NONE|TOPIC_ALREADY_EXISTS)$/);
  for (const id of brokerIds) await eventually(() => logEndOffset(name, id)).toBe(0);
}

async function logEndOffset(name, id) {
  const DEBUGGING_REPLICA = -2;
  const partitions = [{ partitionIndex: 0, timestamp: -1 }];
  const { topics } = await on(id, 'ListOffsets', { replicaId: DEBUGGING_REPLICA, topics: [{ name, partitions }] });
  return topics[0].partitions[0].offset;
}

async function produce(topic, acks) {
  const kafka = new Kafka({ brokers: [...cluster.addresses.values()].map(formatAddress), logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  await producer.send({ topic, acks, messages: [{ value: 'record' }] });
}

test('every broker advertises the addresses and racks of all', async () => {
  for (const id of [1, 2, 5]) {
    const { brokers } = await on(id, 'Metadata', { topics: [] });
    expect(brokers.sort((a, b) => a.nodeId - b.nodeId)).toMatchObject([
      { nodeId: 1, ...cluster.addresses.get(1), rack: null },
      { nodeId: 2, ...cluster.addresses.get(2), rack: 'Zürich \\ west' },
      { nodeId: 5, ...cluster.addresses.get(5), rack: null },
    ]);
  }
});

test("the blueprint's features and settings are in force", async () => {
  const { finalizedFeatures } = await on(1, 'ApiVersions', { clientSoftwareName: 'test', clientSoftwareVersion: '1' });
  expect(finalizedFeatures).toContainEqual(
    expect.objectContaining({ name: 'transaction.version', maxVersionLevel: 1 }),
  );
  const { topics } = await on(1, 'CreateTopics', {
    topics: [{ name: 'plain', numPartitions: -1, replicationFactor: -1 }],
  });
  expect(topics).toMatchObject([{ numPartitions: 4, replicationFactor: 3 }]);
});

test('a stalled follower stays alive but gets no record, until it is healed', async () => {
  await createTopic('stalled', [1, 2, 5]);
  await produce('stalled', -1);
  await machines.stallReplication(2);
  await produce('stalled', 1);
  await eventually(() => logEndOffset('stalled', 5)).toBe(2);
  await createTopic('made-while-stalled', [2]);
  expect(await logEndOffset('stalled', 2)).toBe(1);

  await machines.healBroker(2);
  await eventually(() => logEndOffset('stalled', 2)).toBe(2);
});

test('a crashed leader loses what its follower never got, and comes back with the rest', async () => {
  await createTopic('crashed', [5, 2]);
  await produce('crashed', -1);
  await machines.stallReplication(2);
  await produce('crashed', 1);
  await machines.crashBroker(5, { loseUnflushed: false });
  await expect(liveBrokers(5)).rejects.toThrow();
  await machines.healBroker(2);
  await eventually(() => leaderOf('crashed', 2)).toBe(2);
  await eventually(() => logEndOffset('crashed', 2)).toBe(1);

  await machines.startBroker(5);
  expect(await liveBrokers(5)).toEqual([1, 2, 5]);
  await eventually(() => logEndOffset('crashed', 5)).toBe(1);
});

test('a stopped broker hands over its partitions, and starts again with its logs', async () => {
  await createTopic('handed-over', [2, 1]);
  await createTopic('only-copy', [2]);
  await produce('only-copy', -1);
  await machines.stopBroker(2);
  expect(await leaderOf('handed-over', 1)).toBe(1);

  await Promise.all([machines.startBroker(2), machines.startBroker(2)]);
  await eventually(() => logEndOffset('only-copy', 2)).toBe(1);
});

test('an isolated broker is fenced without hearing of it, and rejoins when healed', async () => {
  await createTopic('isolated', [5, 1]);
  await machines.isolateBroker(5);
  await eventually(() => liveBrokers(1)).toEqual([1, 2]);
  expect([await leaderOf('isolated', 1), await leaderOf('isolated', 5)]).toEqual([1, 5]);

  await machines.healBroker(5);
  await eventually(() => leaderOf('isolated', 5)).toBe(1);
  await eventually(() => liveBrokers(1)).toEqual([1, 2, 5]);
});

test('without the controller, partitions serve and topics cannot be made', async () => {
  await createTopic('no-quorum', [1, 2]);
  await machines.stopController();
  await produce('no-quorum', -1);
  const topics = [{ name: 'late', numPartitions: 1, replicationFactor: 1 }];
  await expect(on(1, 'CreateTopics', { topics })).rejects.toThrow('it took too long');

  await machines.startController();
  await createTopic('quorum-again', [1]);
});

test('what a signal cannot do, and a broker that is not there, are refused', async () => {
  await expect(machines.crashBroker(1, { loseUnflushed: true })).rejects.toThrow(UnsupportedOnTargetError);
  await expect(machines.isolateBroker(3)).rejects.toThrow('There is no broker 3. The cluster has 1, 2, 5.');
  expect(await liveBrokers(1)).toContain(1);
});
