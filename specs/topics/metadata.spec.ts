import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { Errors } from '../support/raw-client.js';
import { eventually, named, RawTopic } from '../support/replication.js';
import { brokerIdsOf, test } from '../support/test.js';

const UNKNOWN_ID = 'AQIDBAUGBwgJCgsMDQ4PEA';
const addresses = (brokers) => brokers.map(({ host, port }) => `${host}:${port}`);

describe.concurrent('Metadata', () => {
  test('describes brokers and partitions in every version', async ({ kafka, raw, name }) => {
    const topic = await RawTopic.create({ kafka, raw, name }, [[2, 1]]);

    for (let version = 0; version <= 13; version++) {
      const { brokers, topics } = await topic.call(1, 'Metadata', { topics: [{ name: topic.name }] }, version);
      expect(brokers.map(({ nodeId }) => nodeId).sort((a, b) => a - b)).toEqual(brokerIdsOf(kafka));
      expect(topics).toMatchObject([
        { errorCode: 0, name: topic.name, partitions: [{ leaderId: 2, replicaNodes: [2, 1], isrNodes: [2, 1] }] },
      ]);
    }
  });

  test('takes no list for all topics, and an empty one for none, but in version 0', async ({ kafka, raw, name }) => {
    const topic = await RawTopic.create({ kafka, raw, name }, [[1]]);
    const names = async (topics, version) =>
      (await topic.call(1, 'Metadata', { topics }, version)).topics.map((known) => known.name);

    expect(await names(null)).toContain(topic.name);
    expect(await names([])).toEqual([]);
    expect(await names([], 0)).toContain(topic.name);
  });

  test('finds topics by id from version 12 on', async ({ kafka, raw, name }) => {
    const topic = await RawTopic.create({ kafka, raw, name }, [[1]]);
    const find = async (topicId, version) =>
      named((await topic.call(1, 'Metadata', { topics: [{ topicId, name: null }] }, version)).topics[0]);

    expect(await find(topic.id, 12)).toMatchObject({ error: 'NONE', name: topic.name });
    expect(await find(UNKNOWN_ID, 12)).toMatchObject({ error: 'UNKNOWN_TOPIC_ID', name: null, topicId: UNKNOWN_ID });
    expect(await find(topic.id, 11)).toMatchObject({ error: 'INVALID_REQUEST' });
  });

  test('allows every operation, when asked', async ({ kafka, raw, name }) => {
    const topic = await RawTopic.create({ kafka, raw, name }, [[1]]);
    const asking = { includeClusterAuthorizedOperations: true, includeTopicAuthorizedOperations: true };

    expect(await topic.call(1, 'Metadata', { topics: [{ name: topic.name }], ...asking }, 10)).toMatchObject({
      clusterAuthorizedOperations: 0b1_1111_1010_0000,
      topics: [{ topicAuthorizedOperations: 0b1101_1111_1000 }],
    });
  });

  test('says that a topic is unknown even as it creates it', async ({ kafka, raw, name }) => {
    const connection = await raw.connect();
    const ask = async (topic, allowAutoTopicCreation) =>
      named((await connection.call('Metadata', { topics: [{ name: topic }], allowAutoTopicCreation })).topics[0]);

    expect(await ask(name('unwanted'), false)).toMatchObject({ error: 'UNKNOWN_TOPIC_OR_PARTITION' });
    expect(await ask('not a name', true)).toMatchObject({ error: 'INVALID_TOPIC_EXCEPTION' });
    expect(await ask(name('wanted'), true)).toMatchObject({ error: 'UNKNOWN_TOPIC_OR_PARTITION', partitions: [] });
    await eventually(raw, async () => {
      expect(await ask(name('wanted'), false)).toMatchObject({
        error: 'NONE',
        partitions: [{ isrNodes: { length: Math.min(3, kafka.brokers.length) } }],
      });
    });
    expect(await ask(name('unwanted'), false)).toMatchObject({ error: 'UNKNOWN_TOPIC_OR_PARTITION' });
  });

  test('takes a moment to show a topic that it has created', async ({ raw, name }) => {
    const connection = await raw.connect();
    const isShown = async (topic, allowAutoTopicCreation) => {
      const { topics } = await connection.call('Metadata', { topics: [{ name: topic }], allowAutoTopicCreation });
      return topics[0].errorCode === Errors.NONE;
    };

    // The requests are sent together, and a busy machine can still miss the moment between them, but not every time.
    let [attempts, wasShownAtOnce] = [0, true];
    while (wasShownAtOnce && attempts < 30) {
      const topic = name(`fresh-${++attempts}`);
      [, wasShownAtOnce] = await Promise.all([isShown(topic, true), isShown(topic, false)]);
      await raw.retry(() => isShown(topic, false));
    }
    expect(wasShownAtOnce).toBe(false);
  });

  test('takes the name of a topic that it creates at once', async ({ raw, name }) => {
    const connection = await raw.connect();
    await connection.call('Metadata', { topics: [{ name: name('first') }], allowAutoTopicCreation: true });

    const topics = [{ name: name('first'), numPartitions: 3, replicationFactor: -1 }];
    const answer = await connection.call('CreateTopics', { topics, timeoutMs: 30_000 });
    expect(named(answer.topics[0])).toMatchObject({ error: 'TOPIC_ALREADY_EXISTS' });
  });

  test.for(clients)("lets $library's first send to an unknown topic succeed", async (client, { kafka, name }) => {
    const topic = kafka.topic(name('unknown'));
    await kafka
      .run(async ({ brokers }) => {
        const producer = await client.producer(brokers);
        await producer.send({ topic: topic.name, messages: [{ value: 'a' }] });
        await producer.disconnect();
      })
      .result();

    await expect(topic).toHaveRecords([{ value: 'a' }]);
  });
});

describe.concurrent('DescribeCluster', () => {
  test('agrees with Metadata, and names a broker as the controller', async ({ kafka, raw }) => {
    const connection = await raw.connect();
    const metadata = await connection.call('Metadata', { topics: [] });
    const cluster = await connection.call('DescribeCluster', {});

    expect(cluster).toMatchObject({ errorCode: 0, clusterId: metadata.clusterId });
    expect(addresses(cluster.brokers).sort()).toEqual(addresses(metadata.brokers).sort());
    for (const { controllerId } of [cluster, metadata]) expect(brokerIdsOf(kafka)).toContain(controllerId);
    expect(named(await connection.call('DescribeCluster', { endpointType: 2 })).error).toBe('MISMATCHED_ENDPOINT_TYPE');
    expect(named(await connection.call('DescribeCluster', { endpointType: 9 })).error).toBe(
      'UNSUPPORTED_ENDPOINT_TYPE',
    );
  });
});

describe.concurrent('DescribeTopicPartitions', () => {
  test('pages through topics in the order of their names', async ({ kafka, raw, name }) => {
    const b = await RawTopic.create({ kafka, raw, name }, [[1]], { prefix: 'b' });
    const a = await RawTopic.create({ kafka, raw, name }, [[1], [1], [1], [1]], { prefix: 'a' });
    const topics = [b.name, a.name, name('c')].map((topic) => ({ name: topic }));
    const pages = [];
    let cursor = null;
    do {
      const page = await a.call(1, 'DescribeTopicPartitions', { topics, cursor, responsePartitionLimit: 2 });
      pages.push(
        page.topics.map((topic) => [topic.name[0], named(topic).error, topic.partitions.map((p) => p.partitionIndex)]),
      );
      cursor = page.nextCursor;
    } while (cursor);

    expect(pages).toEqual([
      [['a', 'NONE', [0, 1]]],
      [['a', 'NONE', [2, 3]]],
      [
        ['b', 'NONE', [0]],
        ['c', 'UNKNOWN_TOPIC_OR_PARTITION', []],
      ],
    ]);
  });
});

describe.concurrent('FindCoordinator', () => {
  test.for([
    { type: 'group', keyType: 0, topic: '__consumer_offsets' },
    { type: 'transaction', keyType: 1, topic: '__transaction_state' },
  ])('creates $topic, and names the same $type coordinator in every version', async (kind, { raw, name }) => {
    const { type, keyType, topic } = kind;
    const key = name('key');
    const coordinator = await raw.coordinatorOf(type, key);

    const { topics } = await coordinator.call('Metadata', { topics: [{ name: topic }] });
    expect(topics).toMatchObject([{ isInternal: true, partitions: { length: 50 } }]);
    for (let version = keyType; version <= 6; version++) {
      const response = await coordinator.call('FindCoordinator', { key, keyType, coordinatorKeys: [key] }, version);
      expect(version < 4 ? response : response.coordinators[0]).toMatchObject({
        errorCode: 0,
        nodeId: coordinator.brokerId,
      });
    }
  });
});

test.concurrent('Metadata fails as a whole for a topic with neither name nor id', async ({ raw }) => {
  const errorCode = Errors.UNKNOWN_SERVER_ERROR;
  const response = await (await raw.connect()).call('Metadata', { topics: [{ name: null }] }, 13);
  expect(response).toMatchObject({ errorCode, brokers: [], topics: [{ errorCode, name: '' }] });
});
