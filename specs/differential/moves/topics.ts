import { ZERO_UUID } from '../../../src/kafka/protocol/tables.js';
import { topicSetting } from './configs.js';

const TIMEOUT_MS = 30_000;

const anyName = (c) =>
  c.mostly(c.name(c.oneOf('a', 'b', 'c', 'c.d', 'c_d')), '', '.', c.name('bad name'), c.name('x'.repeat(250)));
const replicas = (c) => c.mostly([c.brokerId], [], [77], [c.brokerId, c.brokerId], [c.brokerId, 77], [-1]);

/** Makes the topics that other moves use. `settings` chooses those of each. */
export const createBoth = (settings = () => ({}), partitions = [2, 1]) => ({
  api: 'CreateTopics',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    topics: ['a', 'b'].map((name, index) => ({
      name: c.name(name),
      numPartitions: partitions[index],
      replicationFactor: 1,
      configs: Object.entries(settings(c)).map(([name, value]) => ({ name, value })),
    })),
  }),
});

export const createTopics = {
  api: 'CreateTopics',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    validateOnly: c.chance(0.4),
    topics: c.some(() => {
      const isPlaced = c.chance(0.25);
      const place = (index) => ({ partitionIndex: c.mostly(index, 0, 5, -1), brokerIds: replicas(c) });
      return {
        name: anyName(c),
        numPartitions: c.mostly(isPlaced ? -1 : c.oneOf(1, 2, -1), 0, -2, 1),
        replicationFactor: c.mostly(isPlaced ? -1 : c.oneOf(1, -1), 0, -2, 1, 2),
        assignments: isPlaced ? c.some(place) : [],
        configs: c.chance(0.4) ? c.some(() => topicSetting(c)) : [],
      };
    }),
  }),
};

export const deleteTopics = {
  api: 'DeleteTopics',
  ask(c) {
    const topics = c.some(() => c.topic(c.oneOf('a', 'b', 'c', 'c.d')));
    const identify = ({ name, id }) =>
      c.mostly(c.oneOf({ name }, { name: null, topicId: id }), { name, topicId: id }, { name: null });
    return { timeoutMs: TIMEOUT_MS, topicNames: topics.map(({ name }) => name), topics: topics.map(identify) };
  },
};

export const createPartitions = {
  api: 'CreatePartitions',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    validateOnly: c.chance(0.3),
    topics: c.topics(({ name }) => ({
      name,
      count: c.mostly(c.oneOf(2, 3, 4), 0, -1, 1),
      assignments: c.chance(0.25) ? c.some(() => ({ brokerIds: replicas(c) })) : null,
    })),
  }),
};

export const metadata = {
  api: 'Metadata',
  ask(c) {
    const byId = c.version >= 10 && c.chance(0.3);
    const topics = c.topics(({ name, id }) =>
      byId ? { name: c.mostly(null, name, ''), topicId: id } : { name, topicId: ZERO_UUID },
    );
    return {
      topics: c.mostly(topics, c.version === 0 ? [] : null),
      allowAutoTopicCreation: c.chance(0.2),
      includeClusterAuthorizedOperations: c.chance(0.3),
      includeTopicAuthorizedOperations: c.chance(0.3),
    };
  },
};

export const describeTopicPartitions = {
  api: 'DescribeTopicPartitions',
  ask(c) {
    // An empty list would page through the topics of every sequence.
    const topics = [c.topic(), ...c.topics((topic) => topic)].map(({ name }) => ({ name }));
    const cursor = {
      topicName: c.mostly(c.oneOf(...topics).name, c.name('c')),
      partitionIndex: c.mostly(c.int(2), -1, 9),
    };
    return { topics, responsePartitionLimit: c.mostly(c.oneOf(1, 2, 2000), 0, -1), cursor: c.oneOf(null, cursor) };
  },
};

export const electLeaders = {
  api: 'ElectLeaders',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    electionType: c.mostly(c.int(2), 2),
    topicPartitions: c.topics((topic) => ({ topic: topic.name, partitions: topic.partitions() })),
  }),
};

export const alterReassignments = {
  api: 'AlterPartitionReassignments',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    allowReplicationFactorChange: c.chance(0.5),
    topics: c.topics(({ name, partitions }) => ({
      name,
      partitions: partitions((partitionIndex) => ({ partitionIndex, replicas: c.oneOf(null, replicas(c)) })),
    })),
  }),
};

export const listReassignments = {
  api: 'ListPartitionReassignments',
  ask: (c) => ({
    timeoutMs: TIMEOUT_MS,
    topics: c.oneOf(
      null,
      c.topics(({ name, partitions }) => ({ name, partitionIndexes: partitions() })),
    ),
  }),
};

export const describeLogDirs = {
  api: 'DescribeLogDirs',
  ask: (c) => ({
    topics: c.mostly(
      c.topics((topic) => ({ topic: topic.name, partitions: topic.partitions() })),
      null,
    ),
  }),
};

export const alterLogDirs = {
  api: 'AlterReplicaLogDirs',
  ask: (c) => ({
    dirs: c.some(() => ({
      path: c.oneOf('/no/such/directory', 'relative', ''),
      topics: c.topics(({ name, partitions }) => ({ name, partitions: partitions() })),
    })),
  }),
};
