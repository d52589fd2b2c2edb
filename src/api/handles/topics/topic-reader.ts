import type { LogRecord } from '../../../kafka/protocol/records/record-batch.js';
import { checkChoice, checkKeys } from '../arguments.js';
import type { Context } from '../context.js';
import { NotFoundError } from '../errors.js';
import type { Codecs, KafkaRecord, ReadOptions } from '../types.js';
import type { Logs } from './log-reader.js';
import { lookUpPartition } from './look-up-partition.js';
import { type PartitionState, partitionName, requireTopic } from './metadata.js';
import { decodeRecords } from './payloads.js';
import { topicSettings } from './topic-settings.js';

/** The records of a topic, or of one partition, through a handle's codecs. */
export class TopicReader {
  constructor(
    private readonly context: Context,
    readonly topic: string,
    readonly codecs: Codecs,
    private readonly index?: number,
    private readonly source: Logs = context.logs,
    private readonly decoded = new WeakMap<LogRecord, KafkaRecord>(),
  ) {}

  /** For one matcher: a reader from which retention takes nothing that it has read. */
  remembering(): TopicReader {
    const { context, topic, codecs, index, decoded } = this;
    return new TopicReader(context, topic, codecs, index, context.logs.remembering(), decoded);
  }

  get description(): string {
    const { topic, index } = this;
    return index === undefined ? `topic "${topic}"` : `partition ${partitionName({ topic, index })}`;
  }

  /** Records that are the caller's to keep. */
  async records(options: ReadOptions = {}): Promise<KafkaRecord[]> {
    checkKeys('options', options, ['isolation']);
    const { isolation = 'read_committed' } = options;
    checkChoice('isolation', isolation, ['read_committed', 'read_uncommitted']);
    this.context.runtime.lateWrites.testLooked({ topics: [this.topic], isExact: false });
    const logs = await this.context.admin.read(`the records of ${this.description}`, () =>
      this.readEach((partition) => this.context.logs.readOnce(partition, isolation === 'read_committed')),
    );
    const records: KafkaRecord[] = [];
    for (const [partition, log] of logs) {
      for (const batch of log) {
        for (const record of await decodeRecords(this.visible(partition, batch), partition, this.codecs))
          records.push(record);
      }
    }
    return records;
  }

  /** One attempt, for matchers: committed records that are decoded only once. A deleted topic has none. */
  async snapshot(): Promise<KafkaRecord[]> {
    const logs = await this.readEach((partition) => this.source.read(partition, true)).catch((error: unknown) => {
      const wasDeleted = this.index === undefined && this.context.admin.topicsSeen.has(this.topic);
      if (error instanceof NotFoundError && wasDeleted) return [];
      throw error;
    });
    const records: KafkaRecord[] = [];
    for (const [partition, all] of logs) {
      const log = this.visible(partition, all);
      const fresh = log.filter((record) => !this.decoded.has(record));
      const decoded = await decodeRecords(fresh, partition, this.codecs);
      for (const [at, record] of fresh.entries()) this.decoded.set(record, decoded[at] as KafkaRecord);
      for (const record of log) records.push(this.decoded.get(record) as KafkaRecord);
    }
    return records;
  }

  /** Whether no cleaner or election can take these records while a matcher waits. */
  async willKeep(records: readonly KafkaRecord[]): Promise<boolean> {
    const { admin, runtime } = this.context;
    if (records.length === 0 || admin.liveBrokers.length < runtime.target.brokerIds.length) return false;
    const settings = await topicSettings(admin, this.topic, ['cleanup.policy']);
    return !settings['cleanup.policy']?.includes('compact');
  }

  private visible({ index }: PartitionState, records: LogRecord[]): LogRecord[] {
    return this.context.runtime.inputFaults.visible(this.topic, index, records);
  }

  private async readEach<T>(
    read: (partition: PartitionState) => Promise<T>,
  ): Promise<(readonly [PartitionState, T])[]> {
    const { context, topic, index } = this;
    const partitions =
      index === undefined
        ? (await requireTopic(context.admin, topic)).partitions
        : [await lookUpPartition(context.admin, topic, index)];
    return Promise.all(partitions.map(async (one) => [one, await read(one)] as const));
  }
}
