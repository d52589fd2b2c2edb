import assert from 'node:assert';
import { errorName } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { CROWDS, many } from './crowds.js';
import { AUTHORIZER, prepared } from './sessions.js';
import { assertLinear, SCANNED_LENGTH } from './work.js';

const long = (item) => many(SCANNED_LENGTH, item);
const numbers = long((index) => index);
const orders = (partitions) => ({ name: 'orders', partitions });
const MEMBER = { sessionTimeoutMs: 10_000, rebalanceTimeoutMs: 10_000, protocolType: 'other' };
const TOO_LARGE = 'closed';
const ANY_ACL = {
  resourceTypeFilter: 1,
  patternTypeFilter: 1,
  operation: 1,
  permissionType: 1,
  resourceNameFilter: null,
  principalFilter: null,
  hostFilter: null,
};

function addPartitions({ call, plausible }, partitions) {
  const request = {
    v3AndBelowTransactionalId: 'txn',
    v3AndBelowProducerId: plausible.recall('producerId'),
    v3AndBelowProducerEpoch: plausible.recall('producerEpoch'),
    v3AndBelowTopics: [orders(partitions)],
  };
  const [{ resultsByPartition }] = call('AddPartitionsToTxn', request, 3).resultsByTopicV3AndBelow;
  return { errorCode: resultsByPartition.at(-1).partitionErrorCode };
}

const commit = (call, groupId, topics) => call('OffsetCommit', { groupId, topics }, 8).topics.at(-1).partitions.at(-1);

/**
 * Requests whose work could grow with the square of a list, or with a list times what is stored. Each has a name, what
 * it gets, and a function that prepares the cluster and gives back what sends it.
 */
export const SQUARES = [
  [
    'resources to alter',
    'UNKNOWN_TOPIC_OR_PARTITION',
    ({ call }) => {
      const resources = long((at) => ({ resourceType: 2, resourceName: `topic${at}` }));
      return () => call('IncrementalAlterConfigs', { resources }).responses.at(-1);
    },
  ],
  ['partitions to add to a transaction', 'UNKNOWN_TOPIC_OR_PARTITION', (scene) => () => addPartitions(scene, numbers)],
  [
    'writes to a wide transaction',
    'NONE',
    (scene) => {
      const { call, plausible } = scene;
      CROWDS.partitions(scene);
      const indexes = numbers.slice(0, 2000);
      addPartitions(scene, indexes);
      const producer = { producerId: plausible.recall('producerId'), producerEpoch: plausible.recall('producerEpoch') };
      const { bytes } = buildBatch([{ timestamp: -1 }], { ...producer, baseSequence: 0, transactional: true });
      const topicData = [{ name: 'orders', partitionData: indexes.map((index) => ({ index, records: [bytes] })) }];
      return () =>
        call('Produce', { transactionalId: 'txn', acks: 1, topicData }, 9).responses[0].partitionResponses[0];
    },
  ],
  [
    'refused commits to one topic',
    'UNKNOWN_TOPIC_OR_PARTITION',
    ({ call }) => {
      const topics = long(() => orders([{ partitionIndex: 7 }]));
      return () => commit(call, 'group', topics);
    },
  ],
  [
    'protocols of a member',
    'NONE',
    ({ call }) => {
      const protocols = long((at) => ({ name: `protocol${at}` }));
      return () => call('JoinGroup', { ...MEMBER, groupId: 'group', protocols }, 3);
    },
  ],
  [
    'topics to acknowledge',
    'UNKNOWN_TOPIC_ID',
    ({ call }) => {
      const member = { groupId: 'share', memberId: 'member' };
      call('ShareFetch', member);
      const topics = long((at) => ({ topicId: `${at}`.padEnd(22, 'A'), partitions: [{}] }));
      return () => call('ShareAcknowledge', { ...member, shareSessionEpoch: 1, topics }).responses.at(-1).partitions[0];
    },
  ],
  [
    'state batches',
    'NONE',
    ({ call, rig }) => {
      const topicId = rig.cluster.metadata.topic('orders').id;
      const about = (partition) => ({ groupId: 'share', topics: [{ topicId, partitions: [partition] }] });
      call('InitializeShareGroupState', about({}));
      const stateBatches = long((at) => ({ firstOffset: 2 * at, lastOffset: 2 * at }));
      return () => call('WriteShareGroupState', about({ stateBatches })).results[0].partitions[0];
    },
  ],
  [
    'one share partition to alter, again and again',
    'NONE',
    ({ call, rig }) => {
      const topics = [{ topicName: 'orders', partitions: long((startOffset) => ({ partitionIndex: 0, startOffset })) }];
      const written = () => rig.cluster.broker(1).replicas.find('__share_group_state', 0).log.logEndOffset;
      return () => {
        const answer = call('AlterShareGroupOffsets', { groupId: 'idle', topics });
        assert(written() < 10, `${written()} states were written`);
        return answer.responses[0].partitions.at(-1);
      };
    },
  ],
  [
    'topics to authorise among many ACLs',
    'NONE',
    (scene) => {
      CROWDS.acls(scene);
      const topics = long((at) => ({ name: `topic${at}` }));
      return () => scene.call('Metadata', { topics, allowAutoTopicCreation: false });
    },
  ],
  [
    'filters that each match many ACLs',
    'INVALID_REQUEST',
    (scene) => {
      CROWDS.acls(scene);
      const filters = long(() => ANY_ACL);
      const acl = { resourceType: 2, resourcePatternType: 3, host: '*', operation: 2, permissionType: 3 };
      const creations = many(100, (at) => ({ ...acl, resourceName: `${at}`, principal: `User:${'a'.repeat(30_000)}` }));
      scene.call('CreateAcls', { creations });
      return () => scene.call('DeleteAcls', { filters }).filterResults[0];
    },
  ],
  [
    'filters that each miss many ACLs',
    'INVALID_REQUEST',
    (scene) => {
      CROWDS.acls(scene);
      const filters = many(50_001, () => ({ ...ANY_ACL, hostFilter: 'none' }));
      return () => scene.call('DeleteAcls', { filters }).filterResults[0];
    },
  ],
  [
    'a large group, described again and again',
    TOO_LARGE,
    ({ call }) => {
      const member = { groupId: 'group', memberId: 'member', rebalanceTimeoutMs: 1000, topicPartitions: [] };
      call('ConsumerGroupHeartbeat', { ...member, subscribedTopicNames: long((at) => `${at}`.padEnd(200, 'a')) });
      return () => call('ConsumerGroupDescribe', { groupIds: long(() => 'group') });
    },
  ],
  [
    'many offsets, fetched again and again',
    TOO_LARGE,
    (scene) => {
      CROWDS.partitions(scene);
      const committedMetadata = 'a'.repeat(4000);
      commit(scene.call, 'group', [orders(many(200, (partitionIndex) => ({ partitionIndex, committedMetadata })))]);
      return () => scene.call('OffsetFetch', { groups: long(() => ({ groupId: 'group', topics: null })) }, 8);
    },
  ],
  [
    'many producers, described again and again',
    TOO_LARGE,
    (scene) => {
      CROWDS.producers(scene);
      return () => scene.call('DescribeProducers', { topics: [{ name: 'orders', partitionIndexes: long(() => 0) }] });
    },
  ],
];

/** The seed picks the request. */
export function trySquare(random, { begin, seed }) {
  const [name, expected, prepare] = SQUARES[seed];
  begin(name);
  const { rig, requests } = prepared(random, [1], AUTHORIZER);
  const { call, connection } = rig.connect();
  const answer = assertLinear(prepare({ rig, call, plausible: requests.plausible }));
  assert.equal(connection.isOpen ? errorName(answer.errorCode) : TOO_LARGE, expected);
}
