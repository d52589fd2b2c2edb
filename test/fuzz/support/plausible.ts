import { BROKER_SETTINGS } from '../../../src/kafka/cluster/config/generated/broker-settings.js';
import { TOPIC_SETTINGS } from '../../../src/kafka/cluster/config/generated/topic-settings.js';
import { groupSettings } from '../../../src/kafka/cluster/config/group-config.js';
import { encodeVersioned } from '../../../src/kafka/protocol/data.js';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { ABSURD, NUMBER_TEXTS } from './absurd.js';

export const TOPICS = ['orders', 'compacted'];

const RESOURCES = [
  { resourceType: 2, resourceName: 'orders', keys: Object.keys(TOPIC_SETTINGS) },
  { resourceType: 2, resourceName: 'compacted', keys: Object.keys(TOPIC_SETTINGS) },
  { resourceType: 4, resourceName: '', keys: Object.keys(BROKER_SETTINGS) },
  { resourceType: 4, resourceName: '1', keys: Object.keys(BROKER_SETTINGS) },
  { resourceType: 16, resourceName: 'metrics', keys: ['match', 'metrics', 'interval.ms'] },
  ...['consumer', 'share', 'streams'].map((resourceName) => ({
    resourceType: 32,
    resourceName,
    keys: [...groupSettings.keys()],
  })),
];
const QUOTAS = ['producer_byte_rate', 'consumer_byte_rate', 'request_percentage', 'controller_mutation_rate'];
const SUBSCRIPTION = encodeVersioned('ConsumerProtocolSubscription', 0, { topics: TOPICS });
const ASSIGNMENT = encodeVersioned('ConsumerProtocolAssignment', 0, {});
const SAME_THING = { generationIdOrMemberEpoch: 'generationId', producerIdEpoch: 'producerEpoch', topicIds: 'topicId' };
const LEARNT =
  /^(memberId|memberEpoch|generationId|producerId|producerEpoch|sessionId|hmac|subscriptionId|\w+InstanceId)$/;

/** By the API and the field's name. The first that fits, and has a value of the field's type, is used. */
const RULES = [
  [/Config.*\.resourceType$/, ({ resource }) => [resource.resourceType]],
  [/Config.*\.resourceName$/, ({ resource }) => [resource.resourceName]],
  [/configs\.name$|configurationKeys$/, ({ resource }) => resource.keys],
  [/configs\.value$/, ({ random }) => [...NUMBER_TEXTS, 'true', 'compact', 'zstd', random.pick(ABSURD.string)]],
  [/Quotas.*\.entityType$/, () => ['client-id', 'user']],
  [/Quotas.*\.(entityName|match)$/, () => ['fuzz']],
  [/Quotas.*\.key$/, () => QUOTAS],
  [/Quotas.*\.value$/, () => [1e6]],
  [/^CreateAcls.*\.resourceName$/, () => TOPICS],
  [/Acls.*\.host$/, () => ['*']],
  [/^DescribeQuorum.*topicName$/, () => ['__cluster_metadata']],
  [/Scram.*\.name$/, () => ['alice', 'bob']],
  [/\.salt/, () => [Buffer.alloc(32, 1)]],
  [/repartitionSourceTopics\.partitions$/, ({ random }) => [2, random.pick(ABSURD.int32)]],
  [/Acls.*\.(resourceType|operation|permissionType|patternType)(Filter)?$/, () => [2, 3, 3]],
  [/principal(Filter)?$/, () => ['User:alice']],
  [/[pP]rincipalType$/, () => ['User']],
  [/Scram.*\.mechanism$/, () => [1, 2]],
  [/iterations$/, () => [4096]],
  [/\.feature$/, () => ['transaction.version', 'group.version', 'share.version', 'metadata.version']],
  [/\.(groupIds?|groups|groupsNames)$/, ({ group }) => [group]],
  [/(\.t|T)ransactionalIds?$/, () => ['txn']],
  [/^ConsumerGroupHeartbeat.*(memberId)$|^(Share|Streams).*memberId$/, () => ['member']],
  [/^(Join|Sync).*protocolType$/, () => ['consumer']],
  [/protocols\.name$|protocolName$/, () => ['range']],
  [/protocols\.metadata$/, () => [SUBSCRIPTION]],
  [/\.assignment$/, () => [ASSIGNMENT]],
  [/subtopologyId$/, () => ['0']],
  [/^CreateTopics\.topics\.name$|^DeleteTopics.*[nN]ames?$/, () => ['new', 'newer']],
  [/ChangelogTopics\.name$/, () => ['changelog']],
  [/repartition\w+Topics(\.name)?$/, () => ['repartition']],
  [/\.(name|topic|topicName|\w*[tT]opicNames|sourceTopics)$/, () => TOPICS],
  [/Pattern$|Regex$/, ({ random }) => ['.*', random.pick(ABSURD.string)]],
  [/(session|rebalance|transaction)TimeoutMs$/, () => [10_000]],
  [/Ms$/, () => [500]],
  [/\.acks$/, () => [-1, 1, 0]],
  [/\.(replicaId|\w*[lL]eaderEpoch|lastFetchedEpoch)$/, () => [-1]],
  [/(numPartitions|replicationFactor|[bB]rokerIds?|replicas|acknowledgeTypes|upgradeType)$/, () => [1]],
  [/ChangelogTopics\.partitions$/, () => [0]],
  [/\.count$/, () => [3, 5]],
  [/[mM]axBytes$|maxRecords$|batchSize$|Limit$/, () => [100_000]],
  [/[sS]essionEpoch$/, () => [0, 0, 1, 1, 2, -1]],
  [/\.timestamp$/, () => [-1, -2, -3, 0]],
  [/\.(index|partition|partitionIndex(es)?|partitions)$|[oO]ffset$/, () => [0, 0, 1]],
];

/** Values that get a request past a handler's first checks, among them those that earlier answers gave out. */
export class Plausible {
  #learnt = new Map();
  #topicIds = new Set();
  #context;

  constructor(readonly random) {}

  begin(api, chosenGroup = undefined) {
    const { random } = this;
    const kind = /^(Consumer|Streams)Group|Share/.exec(api)?.[0].replace('Group', '').toLowerCase();
    const anyGroup = ['classic', 'classic', 'classic', 'consumer', 'share', 'streams'];
    const group = chosenGroup ?? (kind && random.int(10) > 0 ? kind : random.pick(anyGroup));
    this.#context = { random, group, resource: api === 'CreateTopics' ? RESOURCES[0] : random.pick(RESOURCES) };
  }

  /** `undefined` leaves the field at its default. */
  valueOf(path, { name, type }) {
    const thing = SAME_THING[name] ?? name;
    if (thing === 'topicId') return this.#topicIds.size > 0 ? this.random.pick([...this.#topicIds]) : undefined;
    const known = this.recall(thing);
    if (known !== undefined && fits(type, known) && this.random.int(5) > 0) return known;
    for (const [pattern, values] of RULES) {
      const value = pattern.test(path) ? this.random.pick(values(this.#context)) : undefined;
      if (value !== undefined && fits(type, value)) return value;
    }
    return type === 'bool' ? this.random.int(3) === 0 : undefined;
  }

  recall(name) {
    return this.#learnt.get(this.#keyOf(name));
  }

  learn(body) {
    if (body.errorCode && body.errorCode !== Errors.MEMBER_ID_REQUIRED) return;
    for (const [name, value] of Object.entries(body)) {
      if (LEARNT.test(name) && value) this.#learnt.set(this.#keyOf(name), value);
    }
    if (body.producerId >= 0) this.#learnt.set('producerId', body.producerId).set('producerEpoch', body.producerEpoch);
    for (const topic of body.topics ?? [])
      if (topic.topicId && TOPICS.includes(topic.name)) this.#topicIds.add(topic.topicId);
  }

  #keyOf(name) {
    return /^(member|generation)/.test(name) ? `${this.#context?.group} ${name}` : name;
  }
}

function fits(type, value) {
  if (type === 'bytes') return Buffer.isBuffer(value);
  if (type === 'uuid') return typeof value === 'string' && value.length === 22;
  return typeof value === (type === 'string' ? 'string' : type === 'bool' ? 'boolean' : 'number');
}
