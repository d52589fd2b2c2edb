import type { Kafka } from '../../api/kafka.js';
import type { FaultControl } from '../../api/views.js';
import { placeName, readParts, writeParts } from '../../history/parts.js';
import type { KafkaOperation } from '../../intercept/kafka/operation.js';
import { recordKeys } from '../../intercept/kafka/record-keys.js';
import { processOf } from '../../intercept/operation.js';
import type { Response } from '../../kafka/protocol/apis.js';
import { readBatches } from '../../kafka/protocol/records/record-batch.js';
import { type Effect, fieldsOf, isInKey, keyedEffect, type Sink } from './effect.js';
import { withSchemasApplied } from './schema-fields.js';
import { countSources, type Input } from './sources.js';

interface StoredRecord extends Input {
  readonly offset: number;
  /** The same for the records of one key and partition. Absent without a key. */
  readonly lane: string | undefined;
}

/** The records that the processes of one run write, and what they read. */
export class TopicWrites {
  private readonly written = new Set<string>();
  /** By process: the topic of each partition that it has had records from. */
  private readonly read = new Map<string, Map<string, string>>();
  /** By lane. */
  private readonly writers = new Map<string, Set<string>>();
  /** By partition: the offset after the last record that was written at start-up. */
  private readonly startUpEnds = new Map<string, number>();

  constructor(
    private readonly kafka: Kafka,
    private readonly control: Pick<FaultControl, 'registries' | 'isCompacted'>,
    /** Only the undisturbed runs need to know where each key's records stem from. */
    private readonly tracesSources: boolean,
  ) {}

  produced(operation: KafkaOperation, answer: Response | undefined, isStartUp: boolean): Sink[] {
    const { request, topicNames } = operation;
    if (request.api !== 'Produce' || (answer !== undefined && !operation.madeProgress(answer))) return [];
    return writeParts(request, answer, topicNames).map((part) => {
      const { topic, partition } = part;
      this.written.add(topic);
      if (isStartUp && part.answer) {
        const count = readBatches(part.batches).reduce((sum, batch) => sum + batch.recordCount, 0);
        this.startUpEnds.set(placeName(part), part.answer.baseOffset + count);
      }
      for (const key of this.tracesSources ? recordKeys(operation, undefined, { topic, partition }) : []) {
        const lane = laneOf(part, key);
        this.writers.set(lane, (this.writers.get(lane) ?? new Set<string>()).add(String(processOf(operation))));
      }
      return { kind: 'topic', name: topic };
    });
  }

  fetched(operation: KafkaOperation, answer: Response | undefined): void {
    const process = String(processOf(operation));
    for (const part of partsWithRecords(operation, answer))
      this.read.set(process, (this.read.get(process) ?? new Map()).set(placeName(part), part.topic));
  }

  async effects(): Promise<Effect[]> {
    const records = await this.recordsOf(this.written);
    const mixed = this.tracesSources ? await this.lanesWithSeveralSources(records) : undefined;
    const compacted = await this.compactedAmong(records);
    return records.map((record) => {
      const { topic: name, lane: id } = record;
      return {
        ...keyedEffect({ kind: 'topic', name }, record.fields),
        isStartUp: record.offset < (this.startUpEnds.get(placeName(record)) ?? 0),
        ...(id && { lane: { id, hasSeveralSources: mixed?.has(id) === true, isCompacted: compacted.has(name) } }),
      };
    });
  }

  /** It matters only where a key comes again. */
  private async compactedAmong(records: readonly StoredRecord[]): Promise<Set<string>> {
    const lanes = new Set<string>();
    const again = records.filter(({ lane }) => lane !== undefined && (lanes.has(lane) || !lanes.add(lane)));
    const topics = [...new Set(again.map(({ topic }) => topic))];
    const answers = await Promise.all(topics.map((topic) => this.control.isCompacted(topic)));
    return new Set(topics.filter((_, index) => answers[index]));
  }

  private async lanesWithSeveralSources(records: readonly StoredRecord[]): Promise<Set<string>> {
    const mixed = new Set([...this.writers].flatMap(([lane, writers]) => (writers.size > 1 ? lane : [])));
    for (const [process, places] of this.read) {
      if (places.size < 2) continue;
      const inputs = (await this.recordsOf(new Set(places.values()))).filter((one) => places.has(placeName(one)));
      const own = records.filter(({ lane }) => this.writers.get(String(lane))?.has(process));
      const keys = new Map(own.map(({ lane, fields }) => [String(lane), fields.filter(isInKey)]));
      for (const topic of new Set(own.map((record) => record.topic))) {
        // An app may read its own output, to rebuild its state.
        const counts = countSources(
          keys,
          inputs.filter((input) => input.topic !== topic),
        );
        for (const { lane = '' } of own.filter((record) => record.topic === topic))
          if (Number(counts.get(lane)) > 1) mixed.add(lane);
      }
    }
    return mixed;
  }

  private async recordsOf(topics: ReadonlySet<string>): Promise<StoredRecord[]> {
    const [registries, ...all] = await Promise.all([
      this.control.registries(),
      ...[...topics].map(async (topic) => (await this.kafka.topic(topic).records()).map((one) => ({ ...one, topic }))),
    ]);
    return all.flat().map(({ topic, partition, offset, bytes: { key, value, headers } }) => {
      const fields = [
        ...(key ? fieldsOf('key', key) : []),
        ...fieldsOf('value', value),
        ...headers.flatMap(([header, content]) => fieldsOf(`headers.${header}`, content)),
      ];
      const lane = key ? laneOf({ topic, partition }, key) : undefined;
      return { topic, partition, offset, lane, fields: withSchemasApplied(fields, registries) };
    });
  }
}

export function partsWithRecords({ topicNames }: KafkaOperation, answer: unknown) {
  return readParts(answer as Response | undefined, topicNames).filter(({ batches }) => readBatches(batches).length > 0);
}

function laneOf(place: Pick<Input, 'topic' | 'partition'>, key: Buffer): string {
  return `${placeName(place)} ${key.toString('hex')}`;
}
