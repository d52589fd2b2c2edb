import { expect } from 'vitest';
import { decodeRecordKey, decodeVersioned, encodeRecordKey, encodeVersioned } from '../../src/kafka/protocol/data.js';
import { buildBatch, errorName, readBatches, readMarker } from './raw-client.js';

/** A client chooses its protocol by the versions of these requests. */
export const V1 = { protocol: 'version 1', epochsPerTransaction: 0, Produce: 11, TxnOffsetCommit: 4, EndTxn: 4 };
export const V2 = { protocol: 'version 2', epochsPerTransaction: 1, Produce: 12, TxnOffsetCommit: 5, EndTxn: 5 };
export const protocols = [V1, V2];

export const READ_UNCOMMITTED = 0;
export const READ_COMMITTED = 1;

/** What a cluster may answer for a moment after a topic was made, a leader moved or a transaction ended. */
const PASSING = [
  'CONCURRENT_TRANSACTIONS',
  'COORDINATOR_LOAD_IN_PROGRESS',
  'COORDINATOR_NOT_AVAILABLE',
  'NOT_COORDINATOR',
  'NOT_ENOUGH_REPLICAS',
  'NOT_LEADER_OR_FOLLOWER',
  'UNKNOWN_TOPIC_OR_PARTITION',
];

/** Repeats a request until its `error` is one that lasts. */
export function lasting(raw, request) {
  return raw.retry(async () => {
    const answer = await request();
    return !PASSING.includes(answer.error) && answer;
  });
}

const UNVERIFIED = ['TRANSACTION_ABORTABLE', 'INVALID_TXN_STATE'];

/**
 * Expects a write outside its transaction to be refused with `error`. Kafka verifies several producers in one request, and
 * words all refusals for the version of one of them. So the other wording is asked again, and nothing else is.
 */
export async function expectUnverified(raw, error, request) {
  const answer = await raw.retry(async () => {
    const one = await lasting(raw, request);
    return (one.error === error || !UNVERIFIED.includes(one.error)) && one;
  });
  expect(answer.error).toBe(error);
  return answer;
}

const named = (answer, errorCode = answer.errorCode) => ({ ...answer, error: errorName(errorCode) });

/**
 * A transactional producer made of single requests. Methods that begin with `try` send one, with any field replaced,
 * and give the answer with its `error` by name. The others do what a client would, and throw if that fails.
 */
export class RawProducer {
  producerId = -1;
  producerEpoch = -1;
  #raw;
  #sequences = new Map();

  static async start(raw, transactionalId, { protocol = V1, timeoutMs = 60_000 } = {}) {
    const producer = new RawProducer(raw, transactionalId, protocol, timeoutMs);
    await producer.findCoordinator();
    producer.#adopt(await producer.#succeed(() => producer.tryInit()));
    return producer;
  }

  constructor(raw, transactionalId, protocol, timeoutMs) {
    this.#raw = raw;
    Object.assign(this, { transactionalId, protocol, timeoutMs });
  }

  get identity() {
    return { producerId: this.producerId, producerEpoch: this.producerEpoch };
  }

  async findCoordinator(viaBrokerId) {
    this.coordinator = await this.#raw.coordinatorOf('transaction', this.transactionalId, viaBrokerId);
  }

  async tryInit(fields = {}, version = undefined) {
    const request = { transactionalId: this.transactionalId, transactionTimeoutMs: this.timeoutMs, ...fields };
    return named(await this.coordinator.call('InitProducerId', request, version));
  }

  /** `topics` maps names to partitions. `errors` maps `topic-partition` to its error, and `error` is the first. */
  async tryAdd(topics, fields = {}, version = 3) {
    const { transactionalId, producerId, producerEpoch } = this.#fields(fields);
    const request = {
      v3AndBelowTransactionalId: transactionalId,
      v3AndBelowProducerId: producerId,
      v3AndBelowProducerEpoch: producerEpoch,
      v3AndBelowTopics: Object.entries(topics).map(([name, partitions]) => ({ name, partitions })),
    };
    const errors = partitionErrors(
      (await this.coordinator.call('AddPartitionsToTxn', request, version)).resultsByTopicV3AndBelow,
    );
    return { errors, error: Object.values(errors).find((error) => error !== 'OPERATION_NOT_ATTEMPTED') };
  }

  async tryAddOffsets(groupId, fields = {}, version = undefined) {
    return named(await this.coordinator.call('AddOffsetsToTxn', this.#fields({ groupId, ...fields }), version));
  }

  async tryEnd(committed, fields = {}, version = this.protocol.EndTxn) {
    return named(await this.coordinator.call('EndTxn', this.#fields({ committed, ...fields }), version));
  }

  async tryProduce(topic, value, { partition = 0, timestamp = Date.now(), ...fields } = {}) {
    const key = `${topic}-${partition}`;
    const { transactionalId, ...producer } = this.#fields({ baseSequence: this.#sequences.get(key) ?? 0, ...fields });
    const batch = buildBatch([{ timestamp, value: Buffer.from(value) }], { ...producer, transactional: true });
    const answer = await produce(this.#raw, { topic, partition, batch, transactionalId }, this.protocol.Produce);
    if (answer.error === 'NONE') this.#sequences.set(key, producer.baseSequence + 1);
    return answer;
  }

  async tryCommitOffset(groupId, topic, committedOffset, fields = {}) {
    const coordinator = await this.#raw.coordinatorOf('group', groupId, this.coordinator.brokerId);
    const topics = [{ name: topic, partitions: [{ partitionIndex: 0, committedOffset }] }];
    const request = this.#fields({ groupId, topics, ...fields });
    const response = await coordinator.call('TxnOffsetCommit', request, this.protocol.TxnOffsetCommit);
    coordinator.close();
    return named(response.topics[0].partitions[0]);
  }

  async send(topic, value, { partition = 0, ...fields } = {}) {
    if (this.protocol === V1) await this.#succeed(() => this.tryAdd({ [topic]: [partition] }));
    return this.#succeed(() => this.tryProduce(topic, value, { partition, ...fields }));
  }

  async sendOffset(groupId, topic, offset) {
    if (this.protocol === V1) await this.#succeed(() => this.tryAddOffsets(groupId));
    await this.#succeed(() => this.tryCommitOffset(groupId, topic, offset));
  }

  /** Ends the transaction, and does not wait for its markers. */
  async decide(committed) {
    const answer = await this.#succeed(() => this.tryEnd(committed));
    if (this.protocol === V2) this.#adopt(answer);
  }

  async commit() {
    await this.decide(true);
    await this.reaches('CompleteCommit');
  }

  async abort() {
    await this.decide(false);
    await this.reaches('CompleteAbort');
  }

  async describe() {
    const request = { transactionalIds: [this.transactionalId] };
    return named((await this.coordinator.call('DescribeTransactions', request)).transactionStates[0]);
  }

  reaches(state) {
    return this.#raw.retry(async () => {
      const described = await this.describe();
      return described.transactionState === state && described;
    });
  }

  #fields(fields) {
    return { transactionalId: this.transactionalId, ...this.identity, ...fields };
  }

  #adopt({ producerId, producerEpoch }) {
    Object.assign(this, { producerId, producerEpoch });
    this.#sequences.clear();
  }

  async #succeed(request) {
    const answer = await lasting(this.#raw, request);
    if (answer.error !== 'NONE') throw new Error(`${answer.error} from ${request}`);
    return answer;
  }
}

export function partitionErrors(topicResults) {
  return Object.fromEntries(
    topicResults.flatMap(({ name, resultsByPartition }) =>
      resultsByPartition.map((result) => [`${name}-${result.partitionIndex}`, errorName(result.partitionErrorCode)]),
    ),
  );
}

async function askLeader(raw, { topic, partition = 0, clientId }, api, request, version) {
  let leader = await raw.leaderOf(topic, partition);
  if (clientId) {
    leader.close();
    leader = await raw.connect(leader.brokerId, clientId);
  }
  const response = await leader.call(api, request, version);
  leader.close();
  return response;
}

async function produce(raw, { batch, transactionalId, ...where }, version) {
  const topicData = [{ name: where.topic, partitionData: [{ index: where.partition, records: [batch.bytes] }] }];
  const request = { transactionalId, acks: -1, timeoutMs: 30_000, topicData };
  return named((await askLeader(raw, where, 'Produce', request, version)).responses[0].partitionResponses[0]);
}

export function fetchRequest(topic, { partition = 0, offset = 0, isolationLevel = READ_COMMITTED, ...fields } = {}) {
  const partitions = [{ partition, fetchOffset: offset, partitionMaxBytes: 50_000_000 }];
  return { isolationLevel, maxBytes: 50_000_000, topics: [{ topic, partitions }], ...fields };
}

/** The one partition of a Fetch response. `log` has each record's value, and COMMIT or ABORT for a marker. */
export function fetched(response) {
  const [partition] = response.responses[0].partitions;
  const batches = [...readBatches(partition.records)];
  const log = batches.flatMap((batch) => {
    const marker = readMarker(batch);
    if (marker) return marker.committed ? 'COMMIT' : 'ABORT';
    return batch.records().map(({ value }) => String(value));
  });
  return { ...named(partition), batches, log };
}

export function fetch(raw, topic, options = {}) {
  const where = { topic, partition: options.partition };
  return lasting(raw, async () => fetched(await askLeader(raw, where, 'Fetch', fetchRequest(topic, options), 12)));
}

export async function listOffset(raw, topic, timestamp, isolationLevel) {
  const request = {
    replicaId: -1,
    isolationLevel,
    topics: [{ name: topic, partitions: [{ partitionIndex: 0, timestamp }] }],
  };
  return (await askLeader(raw, { topic }, 'ListOffsets', request)).topics[0].partitions[0].offset;
}

export async function activeProducers(raw, topic) {
  const request = { topics: [{ name: topic, partitionIndexes: [0] }] };
  return (await askLeader(raw, { topic }, 'DescribeProducers', request)).topics[0].partitions[0].activeProducers;
}

export async function committedOffset(raw, groupId, topic, { requireStable = false, via = undefined } = {}) {
  const coordinator = await raw.coordinatorOf('group', groupId, via);
  const request = { requireStable, groups: [{ groupId, topics: [{ name: topic, partitionIndexes: [0] }] }] };
  const [partition] = (await coordinator.call('OffsetFetch', request, 9)).groups[0].topics[0].partitions;
  coordinator.close();
  return { error: errorName(partition.errorCode), offset: partition.committedOffset };
}

/** Kafka places a key by Java's hash of it. */
function statePartitionFor(key, partitionCount) {
  const hash = key.split('').reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, 0);
  return Math.abs(hash) % partitionCount;
}

export const statePartitionOf = (transactionalId, partitionCount = 50) => ({
  topic: '__transaction_state',
  partition: statePartitionFor(transactionalId, partitionCount),
});

export const offsetsPartitionOf = (groupId, partitionCount = 50) => ({
  topic: '__consumer_offsets',
  partition: statePartitionFor(groupId, partitionCount),
});

/** What `__transaction_state` holds for one id, oldest first. A tombstone is `null`. */
export async function stateRecords(raw, transactionalId) {
  const { topic, partition } = statePartitionOf(transactionalId);
  const { batches } = await fetch(raw, topic, { partition });
  return batches
    .flatMap((batch) => batch.records())
    .filter(({ key }) => decodeRecordKey(['TransactionLogKey'], key).data.transactionalId === transactionalId)
    .map(({ value }) => value && decodeVersioned('TransactionLogValue', value))
    .map((record) => record && { version: record.version, ...record.data });
}

/** Stores a state that would take too long to reach, for the next coordinator to load. Kafka lets one client id do so. */
export function plantState(raw, transactionalId, state, partitionCount) {
  const key = encodeRecordKey('TransactionLogKey', { transactionalId });
  const batch = buildBatch([{ timestamp: Date.now(), key, value: encodeVersioned('TransactionLogValue', 1, state) }]);
  const write = {
    ...statePartitionOf(transactionalId, partitionCount),
    clientId: '__admin_client',
    batch,
    transactionalId: null,
  };
  return produce(raw, write, V1.Produce);
}
