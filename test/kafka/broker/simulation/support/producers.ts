// Scripts for `Client`. Each writes for ever, and notes in the ledger what it asked for and what it was promised.
import {
  OFFSETS_TOPIC,
  statePartitionFor,
  TRANSACTION_STATE_TOPIC,
} from '../../../../../src/kafka/cluster/coordinator-host.js';
import { Errors, isRetriable } from '../../../../../src/kafka/protocol/error-codes.js';
import { buildBatch } from '../../../../../src/kafka/protocol/records/build-batch.js';
import { NO_ANSWER } from './client.js';
import { PARTITIONS, RISKY, SAFE, STATE_PARTITIONS } from './world.js';

const DATA_PARTITIONS = PARTITIONS.filter(({ topic }) => topic === SAFE || topic === RISKY);
const SAFE_PARTITIONS = PARTITIONS.filter(({ topic }) => topic === SAFE);
export const OFFSETS = { topic: OFFSETS_TOPIC, partition: 0 };

export const coordinatorOf = (transactionalId) => ({
  topic: TRANSACTION_STATE_TOPIC,
  partition: statePartitionFor(transactionalId, STATE_PARTITIONS),
});

function produce(to, value, { acks = -1, version = 11, transactionalId = null, ...producer }) {
  const batch = buildBatch([{ timestamp: Date.UTC(2030, 0), value: Buffer.from(value) }], {
    ...producer,
    transactional: transactionalId !== null,
  });
  const topicData = [{ name: to.topic, partitionData: [{ index: to.partition, records: [batch.bytes] }] }];
  const body = { transactionalId, acks, timeoutMs: 20_000, topicData };
  return { to, api: 'Produce', version, body, pick: ({ responses }) => responses[0].partitionResponses[0] };
}

function* insist(request) {
  for (;;) {
    const answer = yield request;
    const { error } = answer;
    if (error !== NO_ANSWER && error !== 'CONCURRENT_TRANSACTIONS' && !isRetriable(Errors[error])) return answer;
  }
}

/** Sends each value once, at any acks, and moves on whatever it hears. */
export function* plainProducer(name, random, ledger) {
  for (let count = 0; ; count++) {
    const [to, value, acks] = [random.pick(DATA_PARTITIONS), `${name}/${count}`, random.pick([0, 1, -1, -1])];
    const answer = yield produce(to, value, { acks });
    if (answer.error === 'NONE' && acks === -1) ledger.acknowledge(name, to, value, answer);
  }
}

/** Retries each value until it has an answer, and takes a new id if that is a refusal. */
export function* idempotentProducer(name, random, ledger) {
  for (let count = 0; ; ) {
    const init = { to: SAFE_PARTITIONS[0], api: 'InitProducerId', body: { transactionalId: null } };
    const { producerId, producerEpoch } = yield* insist(init);
    const sequences = new Map();
    for (;;) {
      const [to, value] = [random.pick(DATA_PARTITIONS), `${name}/${count++}`];
      const baseSequence = sequences.get(to) ?? 0;
      const answer = yield* insist({
        ...produce(to, value, { producerId, producerEpoch, baseSequence }),
        mayLinger: true,
      });
      if (answer.error !== 'NONE') break;
      sequences.set(to, baseSequence + 1);
      ledger.acknowledge(name, to, value, answer);
    }
  }
}

/**
 * Each transaction writes to both safe partitions, and commits its own number as an offset of the group `name`. Now
 * and then the producer walks away from one and starts afresh, as after a crash.
 */
export function* transactionalProducer(name, random, ledger, { v2 }) {
  const to = coordinatorOf(name);
  // Kafka's version 1 has no defence against a request that lingers, or against a deposed coordinator that confirms a
  // partition from its memory of the last transaction. Either can tear a transaction, so only version 2 faces them.
  const ask = (request) => insist({ to, mayLinger: v2, neverGoesBack: !v2 && !request.to, ...request });
  let producer;
  let sequences;

  function adopt({ producerId, producerEpoch }) {
    producer = { transactionalId: name, producerId, producerEpoch };
    sequences = new Map();
  }

  function* add({ topic, partition }) {
    const body = {
      v3AndBelowTransactionalId: name,
      v3AndBelowProducerId: producer.producerId,
      v3AndBelowProducerEpoch: producer.producerEpoch,
      v3AndBelowTopics: [{ name: topic, partitions: [partition] }],
    };
    const pick = (response) => response.resultsByTopicV3AndBelow[0].resultsByPartition[0];
    return (yield* ask({ api: 'AddPartitionsToTxn', version: 3, body, pick })).error === 'NONE';
  }

  function* write(partition, value) {
    if (!v2 && !(yield* add(partition))) return false;
    const baseSequence = sequences.get(partition) ?? 0;
    const answer = yield* ask(produce(partition, value, { ...producer, baseSequence, version: v2 ? 12 : 11 }));
    if (answer.error !== 'NONE') return false;
    sequences.set(partition, baseSequence + 1);
    ledger.acknowledge(undefined, partition, value, answer);
    return true;
  }

  function* commitOffset(committedOffset) {
    const body = { ...producer, groupId: name };
    if (!v2 && (yield* ask({ api: 'AddOffsetsToTxn', body })).error !== 'NONE') return false;
    const topics = [{ name: SAFE, partitions: [{ partitionIndex: 0, committedOffset }] }];
    const pick = (response) => response.topics[0].partitions[0];
    return (
      (yield* ask({ to: OFFSETS, api: 'TxnOffsetCommit', version: v2 ? 5 : 4, body: { ...body, topics }, pick }))
        .error === 'NONE'
    );
  }

  function* transact() {
    const transaction = ledger.begin(name);
    for (const partition of SAFE_PARTITIONS) if (!(yield* write(partition, transaction.value))) return false;
    if (!(yield* commitOffset(transaction.number)) || random.int(8) === 0) return false;
    const committed = random.int(4) > 0;
    transaction.askedToCommit = committed;
    const answer = yield* ask({ api: 'EndTxn', version: v2 ? 5 : 4, body: { ...producer, committed } });
    if (answer.error !== 'NONE') return false;
    if (committed) ledger.promiseCommit(transaction);
    if (v2) adopt(answer);
    return true;
  }

  for (;;) {
    const body = { transactionalId: name, transactionTimeoutMs: random.pick([15_000, 120_000]) };
    adopt(yield* insist({ to, api: 'InitProducerId', body }));
    while (yield* transact());
  }
}
