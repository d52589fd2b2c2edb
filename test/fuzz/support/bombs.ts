import assert from 'node:assert';
import { gzipSync } from 'node:zlib';
import { littleEndian } from '../../../src/kafka/protocol/compression/codec.js';
import { compress } from '../../../src/kafka/protocol/compression/compression.js';
import { errorName } from '../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { sealed } from './batches.js';
import { checkLogs } from './check-logs.js';
import { many } from './crowds.js';
import { Rig } from './rig.js';

const MIB = 2 ** 20;
const UNANSWERED = 'unanswered';
const repeat = (count, bytes) => Buffer.alloc(count * bytes.length, bytes);

/** Each inflates to 2 GiB or, for snappy, whose best ratio is 21, to 512 MiB. */
const PAYLOADS = {
  gzip: () => repeat(2048, gzipSync(Buffer.alloc(MIB))),
  snappy: () => repeat(512, compress('snappy', Buffer.alloc(MIB))),
  lz4() {
    const frame = compress('lz4', Buffer.alloc(MIB));
    return Buffer.concat([frame.subarray(0, 7), repeat(2048, frame.subarray(7, -4)), frame.subarray(-4)]);
  },
  zstd: () => zstdFrame(0x38, Array(16_384).fill(2 ** 17)),
};

const newTopic = (name, numPartitions) => ({ name, numPartitions, replicationFactor: 1 });
const HUGE_PATTERN = '(a{1000})'.repeat(3000);

function inflating(compression) {
  return (call) => {
    const records = [sealed(buildBatch([{ timestamp: 0 }]).bytes, PAYLOADS[compression](), compression)];
    const topicData = [{ name: 'orders', partitionData: [{ index: 0, records }] }];
    return call('Produce', { acks: 1, topicData }, 9).responses[0].partitionResponses[0];
  };
}

const PARTITIONS = 500;
const zstdFrame = (window, sizes) =>
  Buffer.concat([
    Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, window),
    ...sizes.flatMap((size, at) => [littleEndian((size << 3) | 2 | Number(at === sizes.length - 1), 3), Buffer.of(0)]),
  ]);

/** Each is within the limits by itself, and takes a tenth of a second or more. None is a valid batch. */
const AFFORDABLE = {
  'gzip batches': () => ['gzip', repeat(100, gzipSync(Buffer.alloc(MIB)))],
  'gzip batches that are cut short': () => ['gzip', repeat(100, gzipSync(Buffer.alloc(MIB))).subarray(0, -1)],
  'zstd batches': () => ['zstd', zstdFrame(0x38, Array(480).fill(2 ** 17))],
  'zstd batches of tiny blocks': () => ['zstd', zstdFrame(0x50, [...Array(8).fill(2 ** 17), ...Array(9000).fill(1)])],
};

/** Sends the same batch to many partitions in one request, and gives the last one's answer. */
function toEachPartition(call, batch) {
  call('CreateTopics', { topics: [newTopic('wide', PARTITIONS)] });
  const topicData = [{ name: 'wide', partitionData: many(PARTITIONS, (index) => ({ index, records: [batch] })) }];
  return call('Produce', { acks: 1, topicData }, 9).responses[0].partitionResponses.at(-1);
}

/** Each of a thousand subtopologies reads one topic of a thousand partitions. */
function joinStreams(call, subtopology) {
  call('CreateTopics', { topics: [newTopic('wide', 1000)] });
  call('FindCoordinator', { coordinatorKeys: ['group'] });
  const subtopologies = many(1000, (at) => ({ subtopologyId: `${at}`, sourceTopics: ['wide'], ...subtopology(at) }));
  const member = { groupId: 'group', memberId: 'member', processId: 'process', rebalanceTimeoutMs: 1000 };
  const tasks = { activeTasks: [], standbyTasks: [], warmupTasks: [] };
  return call('StreamsGroupHeartbeat', { ...member, ...tasks, topology: { subtopologies } });
}

function subscribe(call, match) {
  const resources = [
    { resourceType: 16, resourceName: 'm', configs: [{ name: 'match', value: `client_id=${match}` }] },
  ];
  return call('IncrementalAlterConfigs', { resources }).responses[0];
}

/** Small inputs that ask for much, which chance would not find: what each gets, and how it is sent. */
export const BOMBS = [
  ...Object.keys(PAYLOADS).map((codec) => [`a ${codec} batch`, 'UNKNOWN_SERVER_ERROR', inflating(codec)]),
  ...Object.entries(AFFORDABLE).map(([name, make]) => [
    `${PARTITIONS} ${name}`,
    'UNKNOWN_SERVER_ERROR',
    (call) => {
      const [compression, payload] = make();
      return toEachPartition(call, sealed(buildBatch([{ timestamp: 0 }]).bytes, payload, compression));
    },
  ]),
  [
    `${PARTITIONS} batches of 50,000 headers`,
    'INVALID_RECORD',
    (call) => {
      const record = { timestamp: 0, headers: Array(50_000).fill(['', null]) };
      return toEachPartition(call, buildBatch([record], { compression: 'gzip' }).bytes);
    },
  ],
  [
    'two billion partitions',
    'POLICY_VIOLATION',
    (call) => call('CreateTopics', { topics: [newTopic('new', 2 ** 31 - 1)] }).topics[0],
  ],
  [
    'ten million partitions in a thousand topics',
    'POLICY_VIOLATION',
    (call) => call('CreateTopics', { topics: many(1000, (at) => newTopic(`new-${at}`, 10_000)) }).topics[0],
  ],
  [
    'ten million more partitions for a thousand topics',
    'POLICY_VIOLATION',
    (call) => {
      call('CreateTopics', { topics: many(1000, (at) => newTopic(`new-${at}`, 1)) });
      const topics = many(1000, (at) => ({ name: `new-${at}`, count: 10_000, assignments: null }));
      return call('CreatePartitions', { topics, timeoutMs: 1000 }).results.at(-1);
    },
  ],
  [
    'too many topics to create by asking for them',
    'UNKNOWN_TOPIC_OR_PARTITION',
    (call) => {
      call('Metadata', { topics: many(10_001, (at) => ({ name: `new-${at}` })), allowAutoTopicCreation: true });
      return call('Metadata', { topics: [{ name: 'new-0' }], allowAutoTopicCreation: false }).topics[0];
    },
  ],
  ['a million tasks', 'STREAMS_INVALID_TOPOLOGY', (call) => joinStreams(call, () => ({}))],
  [
    'a million partitions in changelogs',
    'NONE',
    (call) => joinStreams(call, (at) => ({ stateChangelogTopics: [{ name: `log-${at}` }] })),
  ],
  [
    'a subscription to ten million topics',
    UNANSWERED,
    (call) => {
      call('FindCoordinator', { coordinatorKeys: ['group'] });
      const metadata = Buffer.alloc(20_000_010);
      metadata.writeInt32BE(10_000_000, 2);
      const member = { groupId: 'group', sessionTimeoutMs: 10_000, protocolType: 'consumer' };
      return call('JoinGroup', { ...member, protocols: [{ name: 'range', metadata }] }, 3);
    },
  ],
  [
    "a broker's settings 50,000 times",
    'POLICY_VIOLATION',
    (call) => {
      const resource = { resourceType: 4, resourceName: '1', configurationKeys: ['node.id'] };
      return call('DescribeConfigs', { resources: Array(50_000).fill(resource) }).results.at(-1);
    },
  ],
  [
    'a member id made from the longest instance id',
    'NONE',
    (call) => {
      call('FindCoordinator', { coordinatorKeys: ['group'] });
      const member = { groupId: 'group', groupInstanceId: 'a'.repeat(0x7fff), sessionTimeoutMs: 10_000 };
      return call('JoinGroup', { ...member, protocolType: 'consumer', protocols: [{ name: 'range' }] });
    },
  ],
  ['a pattern that backtracks', 'INVALID_CONFIG', (call) => subscribe(call, '(?=a)(a+)+b')],
  ['a huge pattern for clients', 'INVALID_CONFIG', (call) => subscribe(call, HUGE_PATTERN)],
  [
    'a huge pattern for transactions',
    'INVALID_REGULAR_EXPRESSION',
    (call) => call('ListTransactions', { transactionalIdPattern: HUGE_PATTERN }),
  ],
  [
    'a huge pattern for topics',
    'INVALID_REGULAR_EXPRESSION',
    (call) => {
      call('FindCoordinator', { coordinatorKeys: ['group'] });
      const member = { groupId: 'group', memberId: 'member', rebalanceTimeoutMs: 1000, topicPartitions: [] };
      return call('ConsumerGroupHeartbeat', { ...member, subscribedTopicRegex: HUGE_PATTERN });
    },
  ],
];

/** The seed picks the bomb. */
export function dropBomb(random, { begin, seed }) {
  const [name, expected, send] = BOMBS[seed];
  begin(name);
  const rig = new Rig(random, [1], { 'message.max.bytes': String(100 * MIB) });
  const { call, connection } = rig.connect();
  call('CreateTopics', { topics: [newTopic('orders', 1)] });
  const answer = send(call);
  assert.equal(answer ? errorName(answer.errorCode) : UNANSWERED, expected);
  assert(connection.isOpen, 'The connection was closed');
  checkLogs(rig.cluster);
  rig.history.events();
}
