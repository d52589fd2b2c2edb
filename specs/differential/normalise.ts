import { errorName } from '../../src/kafka/protocol/error-codes.js';
import { ZERO_UUID } from '../../src/kafka/protocol/tables.js';
import { isErrorField } from './coverage.js';
import { openAssignment, openBatches } from './embedded.js';

const text = (value) => (value ? '<text>' : value);
const labelled = (kind) => (value, memory) =>
  Array.isArray(value) ? value.map((id) => memory.labelOf(kind, id)) : memory.labelOf(kind, value);

/**
 * All that is changed in an answer before it is compared. A rule names fields as `Api.field.field`. Its `open` acts
 * before the fields inside are normalised, and its `change` after.
 */
export const RULES = [
  {
    why: 'Batches are compared field by field, so that the rules for ids and times reach into them.',
    fields: /\.records$/,
    open: openBatches,
  },
  {
    why: "A consumer's assignment is compared field by field, so that its topics can be sorted.",
    fields: /^(SyncGroup\.assignment|DescribeGroups\.groups\.members\.memberAssignment)$/,
    open: openAssignment,
  },
  {
    why: 'The judge is shared, so a list of everything also has the internal topics and what other sequences made.',
    fields:
      /^(Metadata\.topics|ListGroups\.groups|ListTransactions\.transactionStates|ListConfigResources\.configResources|DescribeLogDirs\.results\.topics|DescribeUserScramCredentials\.results)$/,
    open: (items, { prefix }) => items?.filter((item) => !isForeign(item, prefix)) ?? null,
  },
  {
    why: 'Topic ids are random. One that this side gave to a topic becomes that name and a count of its namesakes.',
    fields: /\.topicId$/,
    change: labelled('topic'),
  },
  {
    why: 'Producer ids depend on who asked before. They are numbered in the order this sequence was given them.',
    fields: /(\.producerId|ProducerId|\.producerIdFilters)$/,
    change: labelled('producer'),
  },
  {
    why: 'Member ids that a broker makes up end in a UUID, which becomes a count.',
    fields: /\.(memberId|leader)$/,
    change: labelled('member'),
  },
  {
    why: 'Fetch session ids are random. They are numbered, and 0 stays.',
    fields: /^Fetch\.sessionId$/,
    change: labelled('session'),
  },
  {
    why: 'The ids of a cluster and of a directory are random. Only one of the right form is replaced.',
    fields: /\.clusterId$|^DescribeQuorum.*\.replicaDirectoryId$/,
    change: (id) => (/^[\w-]{22}$/.test(id) && id !== ZERO_UUID ? '<random id>' : id),
  },
  {
    why: "Each side has its own address. Only the broker's own host and port are replaced.",
    fields: /^(FindCoordinator|.*\.(brokers|coordinators|nodeEndpoints))$/,
    change: function ownAddress(node, memory) {
      if (Array.isArray(node)) return node.map((each) => ownAddress(each, memory));
      const { host, port } = memory.side.address;
      return node.host === host && node.port === port ? { ...node, host: '<host>', port: '<port>' } : node;
    },
  },
  {
    why: "Each side has its own clock. Only a time between the sequence's start and now is replaced.",
    fields: /\.(timestamp|baseTimestamp|maxTimestamp|lastTimestamp|logAppendTimeMs|transactionStartTimeMs)$/,
    change: (time, { startedAt, side }) => (time >= startedAt && time <= side.now() ? '<now>' : time),
  },
  {
    why: "The double's wording is its own. Null, empty and present stay apart.",
    fields: /(\.errorMessage|ErrorMessage|\.statusDetail)$/,
    change: text,
  },
  {
    why: 'These describe the machine: its directory and its disk. What is empty or negative stays.',
    fields: /^DescribeLogDirs\.results\.(logDir|totalBytes|usableBytes)$/,
    change: (value) => (value === '' || value <= 0 ? value : '<of this machine>'),
  },
  {
    why: 'These count or date the elections and records of the metadata log, to which all sequences and an idle controller add.',
    fields:
      /^(ApiVersions\.finalizedFeaturesEpoch|DescribeQuorum\..*\.(leaderEpoch|highWatermark|logEndOffset|lastFetchTimestamp|lastCaughtUpTimestamp))$/,
    change: (value) => (value > 0 ? '<positive>' : value),
  },
  {
    why: 'Kafka fills these lists from hash tables, or shuffles them, so their order depends on names and random ids.',
    fields: anyOf(
      'ApiVersions.(supportedFeatures|finalizedFeatures)',
      'Metadata.topics',
      'CreateTopics.topics',
      '(DeleteTopics|Produce|AlterConfigs|IncrementalAlterConfigs).responses',
      'Produce.responses.partitionResponses',
      '(ListOffsets|DeleteRecords|TxnOffsetCommit)(.topics|.topics.partitions)',
      'DescribeConfigs.results.configs',
      'ListConfigResources.configResources',
      'DescribeLogDirs.results.topics(.partitions)?',
      'DescribeProducers.topics.partitions.activeProducers',
      'DescribeTransactions.transactionStates.topics(.partitions)?',
      'ListTransactions.(transactionStates|unknownStateFilters)',
      'AddPartitionsToTxn.(resultsByTransaction.topicResults|resultsByTopicV3AndBelow)(.resultsByPartition)?',
      'WriteTxnMarkers.markers(.topics|.topics.partitions)?',
      'AlterClientQuotas.entries(.entity)?',
      'DescribeClientQuotas.entries(.entity|.values)?',
      'StreamsGroupHeartbeat.partitionsByUserEndpoint(.activePartitions|.standbyPartitions)?',
      'Share(Fetch|Acknowledge).responses(.partitions)?',
      'AlterReplicaLogDirs.results(.partitions)?',
      '(AlterUserScramCredentials|DescribeUserScramCredentials|CreatePartitions|DeleteGroups).results',
      'DescribeUserScramCredentials.results.credentialInfos',
      'DescribeShareGroupOffsets.groups.topics(.partitions)?',
      '(Alter|Delete)ShareGroupOffsets.responses(.partitions)?',
      'OffsetFetch(.groups)?.topics(.partitions)?',
      'ListGroups.groups',
      'JoinGroup.members',
      '(DescribeGroups|ConsumerGroupDescribe|ShareGroupDescribe|StreamsGroupDescribe).groups(.members)?',
      '(SyncGroup|DescribeGroups).*ssignment.assignedPartitions(.partitions)?',
      '(Consumer|Share)GroupDescribe.groups.members.subscribedTopicNames',
      '(Consumer|Share)Group(Heartbeat|Describe).*ssignment.topicPartitions(.partitions)?',
    ),
    change: (items) => items && sorted(items),
  },
];

function anyOf(...patterns) {
  return new RegExp(`^(${patterns.join('|')})$`);
}

/** Every sequence's prefix has this form. A name without one, as a request for a bad name gets back, is kept. */
function isForeign(item, prefix) {
  const name = item.name ?? item.groupId ?? item.transactionalId ?? item.resourceName ?? item.user ?? '';
  return /^(diff-[0-9a-f]{10}-|__)/.test(name) && !name.startsWith(prefix);
}

const NAMING_FIELDS = [
  'name',
  'topic',
  'topicName',
  'topicId',
  'groupId',
  'memberId',
  'user',
  'resourceType',
  'resourceName',
  'subtopologyId',
  'index',
  'partition',
  'partitionIndex',
];

/** By what names an item first, so that two lists line up even where their items differ. */
function sorted(items) {
  const keyOf = (item) => JSON.stringify([NAMING_FIELDS.map((name) => item[name]), item]);
  const keyed = items.map((item) => [keyOf(item), item]);
  return keyed.sort(([a], [b]) => Number(a > b) - Number(a < b)).map(([, item]) => item);
}

const rulesByField = new Map();

/** `field` is the API's name. Bytes become hexadecimal, and error codes their names, which loses nothing. */
export function normalise(value, field, memory) {
  if (!rulesByField.has(field)) {
    rulesByField.set(
      field,
      RULES.filter(({ fields }) => fields.test(field)),
    );
  }
  const rules = rulesByField.get(field);
  const opened = rules.reduce((result, { open }) => (open ? open(result, memory) : result), value);
  const inside = normaliseInside(opened, field, memory);
  return rules.reduce((result, { change }) => (change ? change(result, memory) : result), inside);
}

function normaliseInside(value, field, memory) {
  if (typeof value !== 'object' || value === null) return value;
  if (Buffer.isBuffer(value)) return `0x${value.toString('hex')}`;
  if (Array.isArray(value)) return value.map((item) => normaliseInside(item, field, memory));
  const struct = {};
  for (const [name, item] of Object.entries(value)) {
    struct[name] = isErrorField(name) ? errorName(item) : normalise(item, `${field}.${name}`, memory);
  }
  return struct;
}
