import { checkInteger, invalid } from '../arguments.js';
import type { Context } from '../context.js';
import { registerSubject } from '../subjects.js';
import type * as Public from '../types.js';
import { deleteTopic } from './lifecycle.js';
import { Partition } from './partition.js';
import { checkCodecs, encodeRecords } from './payloads.js';
import { compactTopic } from './storage.js';
import { checkTopicName } from './topic-options.js';
import { TopicReader } from './topic-reader.js';

export class Topic implements Public.Topic {
  readonly #context: Context;
  readonly #reader: TopicReader;

  constructor(
    context: Context,
    readonly name: string,
    codecs: Public.Codecs = {},
  ) {
    checkTopicName(name);
    checkCodecs(codecs);
    this.#context = context;
    this.#reader = new TopicReader(context, name, codecs);
    registerSubject(this, { kind: 'topic', context, reader: this.#reader });
  }

  append(records: Public.NewRecord | Public.NewRecord[], ...more: unknown[]): Promise<void> {
    const { appender, runtime } = this.#context;
    const now = runtime.now();
    runtime.readers.inputs.add(this.name);
    return appender.append(this.name, async () => {
      const { codecs } = this.#reader;
      if (more.length > 0) throw invalid('records', 'one record, or one array of them', [records, ...more]);
      if (!Array.isArray(records)) return encodeRecords([records], codecs, now, () => 'record');
      return encodeRecords(records, codecs, now, (index) => `records[${index}]`);
    });
  }

  records(options?: Public.ReadOptions): Promise<Public.KafkaRecord[]> {
    return this.#reader.records(options);
  }

  partition(index: number): Public.Partition {
    checkInteger('index', index, 0);
    return new Partition(this.#context, this.name, index, this.#reader.codecs);
  }

  compact(): Promise<void> {
    return compactTopic(this.#context.admin, this.name);
  }

  delete(): Promise<void> {
    return deleteTopic(this.#context.admin, this.name);
  }
}
