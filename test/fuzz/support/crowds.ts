import assert from 'node:assert';
import { encodeVersioned } from '../../../src/kafka/protocol/data.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { TOPICS } from './plausible.js';

const CROWD = 2000;
const MEMBERS = 100;

export const many = (length, item) => Array.from({ length }, (_, index) => item(index));
const INDEXES = many(CROWD, (index) => index);
const SUBSCRIPTION = encodeVersioned('ConsumerProtocolSubscription', 0, { topics: TOPICS });

function accepted(answer) {
  assert.equal(answer.errorCode, 0, answer.errorMessage ?? undefined);
  return answer;
}

function members(api, groupId, fields) {
  return ({ call, plausible }) => {
    for (let index = MEMBERS - 1; index >= 0; index--) {
      plausible.begin(api, groupId);
      plausible.learn(accepted(call(api, { groupId, memberId: `member${index || ''}`, ...fields })));
    }
  };
}

/** Each stores many of one thing, through requests. Their names are those that a long list counts up to. */
export const CROWDS = {
  partitions({ call }) {
    const topics = TOPICS.map((name) => ({ name, count: CROWD, assignments: null }));
    call('CreatePartitions', { topics, timeoutMs: 1000 }).results.forEach(accepted);
  },
  topics({ call }) {
    const topics = many(CROWD, (at) => ({ name: `${TOPICS[at % 2]}${at}`, numPartitions: 1, replicationFactor: 1 }));
    call('CreateTopics', { topics, timeoutMs: 1000 }).topics.forEach(accepted);
  },
  offsets({ call }) {
    const topics = [{ name: TOPICS[0], partitions: INDEXES.map((partitionIndex) => ({ partitionIndex })) }];
    for (const groupId of ['classic', 'consumer', 'streams']) call('OffsetCommit', { groupId, topics }, 8);
  },
  groups({ call }) {
    const topics = [{ name: TOPICS[0], partitions: [{ partitionIndex: 0 }] }];
    for (const at of INDEXES) {
      accepted(call('OffsetCommit', { groupId: `classic${at}`, topics }, 8).topics[0].partitions[0]);
    }
  },
  classicMembers({ rig }) {
    const member = { groupId: 'classic', sessionTimeoutMs: 300_000, rebalanceTimeoutMs: 10_000 };
    const terms = { protocolType: 'consumer', protocols: [{ name: 'range', metadata: SUBSCRIPTION }] };
    for (let count = 0; count < CROWD / 2; count++) rig.connect().call('JoinGroup', { ...member, ...terms }, 3);
    rig.advance(11_000);
  },
  consumerMembers: members('ConsumerGroupHeartbeat', 'consumer', {
    rebalanceTimeoutMs: 10_000,
    subscribedTopicNames: TOPICS,
    topicPartitions: [],
  }),
  shareMembers: members('ShareGroupHeartbeat', 'share', { subscribedTopicNames: TOPICS }),
  streamsMembers: members('StreamsGroupHeartbeat', 'streams', {
    rebalanceTimeoutMs: 10_000,
    processId: 'process',
    topology: { subtopologies: [{ subtopologyId: '0', sourceTopics: TOPICS }] },
    activeTasks: [],
    standbyTasks: [],
    warmupTasks: [],
  }),
  producers({ call }) {
    for (const at of INDEXES) {
      const { bytes } = buildBatch([{ timestamp: -1 }], { producerId: 1e6 + at, producerEpoch: 0, baseSequence: 0 });
      const topicData = [{ name: TOPICS[0], partitionData: [{ index: 0, records: [bytes] }] }];
      accepted(call('Produce', { acks: 1, topicData }, 9).responses[0].partitionResponses[0]);
    }
  },
  transactions({ call, plausible }) {
    for (const at of INDEXES)
      accepted(call('InitProducerId', { transactionalId: `txn${at}`, transactionTimeoutMs: 60_000 }));
    const request = {
      v3AndBelowTransactionalId: 'txn',
      v3AndBelowProducerId: plausible.recall('producerId'),
      v3AndBelowProducerEpoch: plausible.recall('producerEpoch'),
      v3AndBelowTopics: [{ name: TOPICS[0], partitions: INDEXES }],
    };
    call('AddPartitionsToTxn', request, 3);
  },
  /** Without an authorizer they are refused. */
  acls({ call }) {
    const acl = { resourceType: 2, principal: 'User:*', host: '*', operation: 2, permissionType: 3 };
    const creations = INDEXES.map((at) => ({ ...acl, resourceName: `orders${at}`, resourcePatternType: 3 + (at % 2) }));
    call('CreateAcls', { creations });
  },
  quotas({ call }) {
    const entries = INDEXES.map((at) => ({
      entity: [{ entityType: 'client-id', entityName: `fuzz${at}` }],
      ops: [{ key: 'producer_byte_rate', value: 1e6 }],
    }));
    call('AlterClientQuotas', { entries }).entries.forEach(accepted);
  },
  users({ call }) {
    const secret = { mechanism: 1, iterations: 4096, salt: Buffer.alloc(32, 1), saltedPassword: Buffer.alloc(32, 1) };
    const upsertions = INDEXES.map((at) => ({ name: `alice${at}`, ...secret }));
    call('AlterUserScramCredentials', { upsertions }).results.forEach(accepted);
  },
};

/** The APIs that meet each crowd. */
const CONCERNS = {
  partitions: /^(?!.*(Acls|Quotas|Scram|Token|Telemetry|Raft|Sasl))/,
  topics: /Topic|Partition|Metadata|Config|LogDirs|Heartbeat|Leaders|^Offset|GroupOffsets/,
  offsets: /^(Txn)?Offset|^DeleteGroups|^DeleteTopics/,
  groups: /Groups$|^Offset|^DeleteTopics/,
  classicMembers: /^(Join|Sync|Leave|Describe)Group|^OffsetDelete/,
  consumerMembers: /^ConsumerGroup|^Offset|^LeaveGroup/,
  shareMembers: /Share/,
  streamsMembers: /^StreamsGroup/,
  producers: /Produce|^Fetch|^ListOffsets|Markers/,
  transactions: /Txn|Transactions|^Produce/,
  acls: /./,
  quotas: /Quotas/,
  users: /Scram/,
};

export function crowdFor(api, rig, plausible) {
  const { call } = rig.connect();
  for (const [name, fill] of Object.entries(CROWDS)) if (CONCERNS[name].test(api)) fill({ rig, call, plausible });
}
