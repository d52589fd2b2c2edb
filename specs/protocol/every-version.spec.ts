import { describe, expect } from 'vitest';
import { stableVersions } from '../../src/kafka/protocol/apis.js';
import { SET, TOPIC } from '../support/configs.js';
import { Errors } from '../support/raw-client.js';
import { RawPartition } from '../support/records.js';
import { test } from '../support/test.js';
import { lasting, RawProducer } from '../support/transactions.js';

const timeoutMs = 30_000;
const [FINE, UNKNOWN] = [{ errorCode: Errors.NONE }, { errorCode: Errors.UNKNOWN_TOPIC_OR_PARTITION }];
const FIRST = [{ partitionIndex: 0 }];

function versionsOf(api) {
  const [oldest, newest] = stableVersions(api);
  return Array.from({ length: newest - oldest + 1 }, (_, index) => oldest + index);
}

const withError = (name) => ({ errorCode: Errors[name] });
const retention = (resourceName) => ({
  validateOnly: true,
  resources: [
    { resourceType: TOPIC, resourceName, configs: [{ name: 'retention.ms', configOperation: SET, value: 'x' }] },
  ],
});

/** A request to the leader of a topic that has two records, and its answer. None changes anything. */
const EXCHANGES = {
  ListOffsets: (name) => [
    { replicaId: -1, topics: [{ name, partitions: [{ timestamp: -1 }] }] },
    { topics: [{ name, partitions: [{ ...FINE, offset: 2 }] }] },
  ],
  OffsetForLeaderEpoch: (topic) => [
    { topics: [{ topic, partitions: [{ leaderEpoch: 0 }] }] },
    { topics: [{ topic, partitions: [{ ...FINE, leaderEpoch: 0, endOffset: 2 }] }] },
  ],
  DeleteRecords: (name) => [
    { timeoutMs, topics: [{ name, partitions: [{ offset: 3 }] }] },
    { topics: [{ name, partitions: [withError('OFFSET_OUT_OF_RANGE')] }] },
  ],
  CreateTopics: (name) => [
    { timeoutMs, topics: [{ name, numPartitions: 1, replicationFactor: 1 }] },
    { topics: [{ name, ...withError('TOPIC_ALREADY_EXISTS') }] },
  ],
  DeleteTopics: (topic, name = `${topic}-missing`) => [
    { timeoutMs, topicNames: [name], topics: [{ name }] },
    { responses: [{ name, ...UNKNOWN }] },
  ],
  CreatePartitions: (name) => [
    { timeoutMs, topics: [{ name, count: 1, assignments: null }] },
    { results: [{ name, ...withError('INVALID_PARTITIONS') }] },
  ],
  ElectLeaders: (topic) => [
    { topicPartitions: [{ topic, partitions: [0] }] },
    { replicaElectionResults: [{ topic, partitionResult: [withError('ELECTION_NOT_NEEDED')] }] },
  ],
  AlterPartitionReassignments: (name) => [
    { topics: [{ name, partitions: FIRST }] },
    { responses: [{ name, partitions: [withError('NO_REASSIGNMENT_IN_PROGRESS')] }] },
  ],
  DescribeConfigs: (resourceName) => [
    { resources: [{ resourceType: TOPIC, resourceName, configurationKeys: ['cleanup.policy'] }] },
    { results: [{ ...FINE, resourceName, configs: [{ name: 'cleanup.policy', value: 'delete' }] }] },
  ],
  AlterConfigs: (topic) => [retention(topic), { responses: [withError('INVALID_CONFIG')] }],
  IncrementalAlterConfigs: (topic) => [retention(topic), { responses: [withError('INVALID_CONFIG')] }],
  DescribeLogDirs: (topic) => [
    { topics: [{ topic, partitions: [0] }] },
    { results: [{ ...FINE, topics: [{ name: topic, partitions: FIRST }] }] },
  ],
  AlterReplicaLogDirs: (name) => [
    { dirs: [{ path: '/nowhere', topics: [{ name, partitions: [0] }] }] },
    { results: [{ topicName: name, partitions: [withError('LOG_DIR_NOT_FOUND')] }] },
  ],
  WriteTxnMarkers: (name) => [
    { markers: [{ producerId: 7, topics: [{ name, partitionIndexes: [1] }] }] },
    { markers: [{ producerId: 7, topics: [{ name, partitions: [UNKNOWN] }] }] },
  ],
  AlterClientQuotas: (entityName, entity = [{ entityType: 'user', entityName }]) => [
    { validateOnly: true, entries: [{ entity, ops: [{ key: 'producer_byte_rate', value: 1 }] }] },
    { entries: [{ ...FINE, entity }] },
  ],
  DescribeClientQuotas: (match) => [{ components: [{ entityType: 'user', match }] }, { ...FINE, entries: [] }],
  DescribeQuorum: () => [
    { topics: [{ topicName: '__cluster_metadata', partitions: FIRST }] },
    { ...FINE, topics: [{ partitions: [{ ...FINE, highWatermark: expect.toSatisfy((offset) => offset > 0) }] }] },
  ],
  UpdateFeatures: () => [
    { featureUpdates: [{ feature: 'colour.version', maxVersionLevel: 1 }] },
    withError('INVALID_UPDATE_VERSION'),
  ],
  DescribeCluster: () => [{}, { ...FINE, brokers: expect.arrayContaining([expect.objectContaining({ brokerId: 1 })]) }],
  ApiVersions: () => [
    { clientSoftwareName: 'raw', clientSoftwareVersion: '1' },
    { ...FINE, apiKeys: expect.arrayContaining([{ apiKey: 18, minVersion: 0, maxVersion: 4 }]) },
  ],
};

describe.concurrent('every version gives the same answer', () => {
  test.for(Object.keys(EXCHANGES))('to %s', async (api, { kafka, raw, name }) => {
    const log = await RawPartition.create({ kafka, raw, name });
    await log.write(['a', 'b']);
    const [request, answer] = EXCHANGES[api](log.topic);
    for (const version of versionsOf(api)) {
      expect(await log.leader.call(api, request, version), `version ${version}`).toMatchObject(answer);
    }
  });

  test('in a transaction of the first protocol', async ({ raw, name }) => {
    const producer = await RawProducer.start(raw, name('tx'));
    await raw.coordinatorOf('group', name('group'));
    for (const version of versionsOf('AddOffsetsToTxn')) {
      const producerEpoch = ++producer.producerEpoch;
      expect(await lasting(raw, () => producer.tryInit({}, version))).toMatchObject({ error: 'NONE', producerEpoch });
      expect((await producer.tryAddOffsets(name('group'), {}, version)).error).toBe('NONE');
      const filter = { producerIdFilters: [producer.producerId] };
      const { transactionStates } = await producer.coordinator.call('ListTransactions', filter, Math.min(version, 2));
      expect(transactionStates).toMatchObject([{ transactionalId: name('tx'), transactionState: 'Ongoing' }]);
      expect((await producer.tryEnd(true, {}, version)).error).toBe('NONE');
      await producer.reaches('CompleteCommit');
    }
  });
});
