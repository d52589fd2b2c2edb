import { At, checksumOf } from '../../src/kafka/protocol/records/layout.js';
import { buildBatch, errorName, readBatches } from './raw-client.js';

export { At };

export const HOUR_MS = 3_600_000;

/** Changes a batch's bytes, and makes its length and checksum right again. */
export function tampered(batch, change) {
  const copy = Buffer.from(batch.bytes);
  const changed = change(copy);
  const bytes = Buffer.isBuffer(changed) ? changed : copy;
  bytes.writeInt32BE(bytes.length - At.partitionLeaderEpoch, At.length);
  bytes.writeUInt32BE(checksumOf(bytes), At.crc);
  return { bytes };
}

/** The one partition of a topic, spoken to in single requests. Each answer has its `error` by name. */
export class RawPartition {
  #kafka;
  #raw;

  static async create({ kafka, raw, name }, options = {}) {
    const { name: topic } = await kafka.createTopic(name('records'), { replicas: 1, ...options });
    return new RawPartition(kafka, raw, topic).findLeader();
  }

  constructor(kafka, raw, topic) {
    this.#kafka = kafka;
    this.#raw = raw;
    this.topic = topic;
  }

  async findLeader() {
    await this.#raw.retry(async () => {
      this.leader?.close();
      this.leader = await this.#raw.leaderOf(this.topic);
      return (await this.offsetAt(-1)).error === 'NONE';
    });
    return this;
  }

  /** A record is its value, or its fields. It is from the present unless it says otherwise. */
  batch(records, options) {
    const timestamp = this.#kafka.clock.now();
    const drafts = records.map((record) => (typeof record === 'string' ? { value: Buffer.from(record) } : record));
    return buildBatch(
      drafts.map((draft) => ({ timestamp, ...draft })),
      options,
    );
  }

  async produce({ bytes }, { acks = -1, version = 11, transactionalId = null } = {}) {
    const topicData = [{ name: this.topic, partitionData: [{ index: 0, records: [bytes] }] }];
    const response = await this.leader.call(
      'Produce',
      { transactionalId, acks, timeoutMs: 30_000, topicData },
      version,
    );
    return named(response.responses[0].partitionResponses[0]);
  }

  /** Gives the base offset, or the name of the error. */
  async write(records, { acks, ...options } = {}) {
    const { error, baseOffset } = await this.produce(this.batch(records, options), { acks });
    return error === 'NONE' ? baseOffset : error;
  }

  async batches() {
    const partitions = [{ partition: 0, fetchOffset: 0, partitionMaxBytes: 10_000_000 }];
    const response = await this.leader.call('Fetch', { topics: [{ topic: this.topic, partitions }] }, 12);
    const { error, records } = named(response.responses[0].partitions[0]);
    if (error !== 'NONE') throw new Error(`Fetch answered ${error}`);
    return readBatches(records);
  }

  async values() {
    return (await this.batches()).flatMap((batch) => batch.records().map(({ value }) => String(value)));
  }

  async offsetAt(timestamp) {
    const topics = [{ name: this.topic, partitions: [{ partitionIndex: 0, timestamp }] }];
    const response = await this.leader.call('ListOffsets', { replicaId: -1, timeoutMs: 30_000, topics });
    return named(response.topics[0].partitions[0]);
  }

  async producers(connection = this.leader) {
    const response = await connection.call('DescribeProducers', {
      topics: [{ name: this.topic, partitionIndexes: [0] }],
    });
    return response.topics[0].partitions[0].activeProducers;
  }
}

function named(answer) {
  return { ...answer, error: errorName(answer.errorCode) };
}
