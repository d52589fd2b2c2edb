import { Errors } from '../../../kafka/protocol/error-codes.js';
import { buildBatch } from '../../../kafka/protocol/records/build-batch.js';
import type { EncodedRecord } from '../../input-faults.js';
import { type Admin, REQUEST_TIMEOUT_MS } from '../admin.js';
import { accepted } from '../errors.js';
import { findOrAutoCreate } from './auto-create.js';
import { leaderOf, partitionName, requirePartition, requireTopic, type TopicState } from './metadata.js';
import { partitionForKey } from './murmur2.js';

/** A Java producer's `batch.size`. */
const BATCH_BYTES = 16_384;
const RECORD_OVERHEAD_BYTES = 10;
const MAX_EPOCH = 32_766;
/** For `max.message.bytes`, and for a segment. */
const TOO_LARGE: readonly number[] = [Errors.MESSAGE_TOO_LARGE, Errors.RECORD_LIST_TOO_LARGE];

interface Producer {
  readonly producerId: number;
  readonly producerEpoch: number;
}

/** Where one call's batches go. Like any producer, it looks the topic up again only after a failure. */
interface Route {
  topic: TopicState;
}

/** The harness's idempotent producer. */
export class Appender {
  private readonly queues = new Map<string, Promise<unknown>>();
  private readonly random;
  private producer: Producer | undefined;

  constructor(private readonly admin: Admin) {
    this.random = admin.runtime.random.fork('append');
  }

  /** Appends to one topic land in the order of their calls, awaited or not. */
  append(name: string, encode: () => Promise<EncodedRecord[]>): Promise<void> {
    const done = (this.queues.get(name) ?? Promise.resolve()).then(async () => this.write(name, await encode()));
    this.queues.set(
      name,
      done.catch(() => {}),
    );
    return done;
  }

  private async write(name: string, records: readonly EncodedRecord[]): Promise<void> {
    const topic = await findOrAutoCreate(this.admin, name);
    const route: Route = { topic };
    const { splitsBatches } = this.admin.runtime.inputFaults;
    for (const [index, share] of this.distribute(topic, records)) {
      const producer = await this.nextEpoch();
      const batches = (splitsBatches ? [share.slice(0, 1), share.slice(1)] : [share]).flatMap(splitIntoBatches);
      let baseSequence = 0;
      for (let batch = batches.shift(); batch; batch = batches.shift()) {
        if (await this.send(route, index, batch, { ...producer, baseSequence })) baseSequence += batch.length;
        else batches.unshift(batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1));
      }
    }
  }

  /** Records without a key stick to one partition for the length of a call. */
  private distribute(topic: TopicState, records: readonly EncodedRecord[]): Map<number, EncodedRecord[]> {
    const led = topic.partitions.filter(({ leader }) => leader !== null);
    const sticky = this.random.pick(led.length > 0 ? led : topic.partitions).index;
    const shares = new Map<number, EncodedRecord[]>();
    for (const record of records) {
      const wanted = record.partition ?? (record.key ? partitionForKey(record.key, topic.partitions.length) : sticky);
      const { index } = requirePartition(topic, wanted);
      const share = shares.get(index) ?? [];
      shares.set(index, share);
      share.push(...this.admin.runtime.inputFaults.recordsFor(topic.name, record));
    }
    return shares;
  }

  /** A new epoch starts its sequences at 0, so nothing that a partition has lost or forgotten since can matter. */
  private async nextEpoch(): Promise<Producer> {
    const { admin, producer } = this;
    if (producer && producer.producerEpoch < MAX_EPOCH) {
      this.producer = { ...producer, producerEpoch: producer.producerEpoch + 1 };
      return this.producer;
    }
    const { producerId, producerEpoch } = await admin.change('a producer id', async () =>
      accepted(await admin.askAny('InitProducerId', { transactionalId: null }), 'get a producer id'),
    );
    this.producer = { producerId, producerEpoch };
    return this.producer;
  }

  /** False where the batch is too large and can be split. */
  private send(route: Route, index: number, records: EncodedRecord[], stamp: Producer & { baseSequence: number }) {
    const { admin } = this;
    const { name } = route.topic;
    const { bytes } = buildBatch(records, stamp);
    const target = partitionName({ topic: name, index });
    let attempts = 0;
    return admin.change(`${target} to acknowledge an append`, async () => {
      if (attempts++ > 0) route.topic = await requireTopic(admin, name);
      const partition = requirePartition(route.topic, index);
      const { responses } = await admin.runtime.call(leaderOf(admin, partition), 'Produce', {
        transactionalId: null,
        acks: -1,
        timeoutMs: REQUEST_TIMEOUT_MS,
        topicData: [{ name, topicId: partition.topicId, partitionData: [{ index, records: [bytes] }] }],
      });
      const answer = responses[0]?.partitionResponses[0];
      if (answer && TOO_LARGE.includes(answer.errorCode) && records.length > 1) return false;
      const errorMessage = answer?.recordErrors[0]?.batchIndexErrorMessage ?? answer?.errorMessage;
      accepted(answer && { errorCode: answer.errorCode, errorMessage }, `append to ${target}`);
      admin.runtime.inputFaults.written(name, index, Number(answer?.baseOffset), records);
      return true;
    });
  }
}

function splitIntoBatches(records: readonly EncodedRecord[]): EncodedRecord[][] {
  const batches: EncodedRecord[][] = [];
  let roomBytes = 0;
  for (const record of records) {
    let sizeBytes = RECORD_OVERHEAD_BYTES + (record.key?.length ?? 0) + (record.value?.length ?? 0);
    for (const [name, content] of record.headers) sizeBytes += name.length + (content?.length ?? 0);
    if (sizeBytes > roomBytes) {
      batches.push([]);
      roomBytes = BATCH_BYTES;
    }
    batches.at(-1)?.push(record);
    roomBytes -= sizeBytes;
  }
  return batches;
}
