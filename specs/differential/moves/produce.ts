import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { At, Attribute, checksumOf } from '../../../src/kafka/protocol/records/layout.js';
import { producerOf, transactionalIdOf } from './transactions.js';

const YEAR_MS = 365 * 86_400_000;

const edited = (edit) => (bytes) => {
  edit(bytes);
  bytes.writeUInt32BE(checksumOf(bytes), At.crc);
  return [bytes];
};
const flagged = (flag) => edited((bytes) => bytes.writeInt16BE(bytes.readInt16BE(At.attributes) | flag, At.attributes));
const counted = (at, by) => edited((bytes) => bytes.writeInt32BE(bytes.readInt32BE(at) + by, at));

/** What a faulty client might do to a batch. Null is left out, since Kafka never answers it. */
const DAMAGE = [
  () => [],
  (bytes) => [bytes, bytes],
  (bytes) => [bytes.subarray(0, -3)],
  (bytes) => [bytes.fill(0, At.crc, At.attributes)],
  edited((bytes) => bytes.writeInt8(1, At.magic)),
  edited((bytes) => bytes.writeBigInt64BE(7n, At.baseOffset)),
  edited((bytes) => bytes.writeBigInt64BE(7n, At.maxTimestamp)),
  edited((bytes) => bytes.writeInt32BE(7, At.partitionLeaderEpoch)),
  flagged(Attribute.control),
  flagged(Attribute.logAppendTime),
  counted(At.recordCount, 1),
  counted(At.lastOffsetDelta, 1),
];

function records(c, producer) {
  const drafts = Array.from({ length: 1 + c.int(3) }, () => ({
    timestamp: c.mostly(c.memory.yesterday + c.int(10), -1, c.memory.yesterday + YEAR_MS),
    key: c.mostly(Buffer.from(c.oneOf('k', 'l')), null),
    value: c.mostly(Buffer.from('v'.repeat(c.int(4))), null, Buffer.alloc(600, 'v')),
    headers: c.chance(0.2) ? [['h', c.oneOf(null, Buffer.from('i'))]] : [],
  }));
  const compression = c.oneOf('none', 'none', 'none', 'none', 'gzip', 'snappy', 'lz4', 'zstd');
  const { bytes } = buildBatch(drafts, { compression, ...producer });
  return c.mostly((whole) => [whole], ...DAMAGE)(Buffer.from(bytes));
}

const sequenceKey = (producerId, producerEpoch, topic, index) => `${producerId} ${producerEpoch} ${topic} ${index}`;

function request(c, transactionalId, producerAt) {
  const topics = c.distinct(
    () => c.topic(),
    ({ name }) => name,
  );
  c.self.producedTo = topics.map(({ name }) => name);
  c.self.lastProduce = {
    transactionalId,
    acks: c.mostly(c.oneOf(-1, -1, 1), 0, 0, 2),
    timeoutMs: 30_000,
    topicData: topics.map(({ name, id, partition }) => ({
      name,
      topicId: id,
      partitionData: c.distinct(partition).map((index) => ({ index, records: records(c, producerAt(name, index)) })),
    })),
  };
  return c.self.lastProduce;
}

function sequenced(c, transactional) {
  const producer = producerOf(c);
  return (name, index) => {
    const next = c.self.sequences?.get(sequenceKey(producer.producerId, producer.producerEpoch, name, index)) ?? 0;
    return { ...producer, transactional, baseSequence: c.mostly(next, 0, next + 1, next - 1, 2 ** 31 - 1) };
  };
}

function learn({ body, answer }, self, memory) {
  self.sequences ??= new Map();
  body.topicData.forEach((sent, at) => {
    const name = self.producedTo[at];
    const response = answer.responses.find((each) => each.name === sent.name && each.topicId === sent.topicId);
    for (const { index, errorCode, baseOffset } of response?.partitionResponses ?? []) {
      const bytes = sent.partitionData.find((each) => each.index === index)?.records?.[0];
      if (errorCode !== 0 || !bytes) continue;
      const count = bytes.readInt32BE(At.recordCount);
      const key = sequenceKey(bytes.readBigInt64BE(At.producerId), bytes.readInt16BE(At.producerEpoch), name, index);
      self.sequences.set(key, (bytes.readInt32BE(At.baseSequence) + count) % 2 ** 31);
      const ends = memory.topics.get(name)?.ends ?? [];
      ends[index] = baseOffset + count;
    }
  });
}

const move = (ask) => ({ api: 'Produce', from: 3, ask, learn });

export const produce = move((c) => request(c, null, () => ({})));
export const produceTooOld = { ...produce, from: 0, upTo: 2 };
export const produceIdempotently = move((c) => request(c, null, sequenced(c, c.mostly(false, true))));
export const produceInTransaction = move((c) =>
  request(c, c.mostly(transactionalIdOf(c), null), sequenced(c, c.mostly(true, false))),
);
/** A retry, as after a lost answer. */
export const produceAgain = move((c) => c.self.lastProduce ?? produce.ask(c));
