import type { Header } from '../kafka/protocol/records/record.js';

export interface EncodedRecord {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
  readonly timestamp: number;
  readonly partition: number | undefined;
}

/** Lets `explore` change what the test appends. The test's own reads do not show what it adds. */
export class InputFaults {
  /** Gives what to write in a record's place, itself included. */
  replace: ((topic: string, record: EncodedRecord) => readonly EncodedRecord[]) | undefined;
  /** Set where the first record of each append must be a batch of its own, so that it can be fetched alone. */
  splitsBatches = false;
  private readonly added = new WeakSet<EncodedRecord>();
  private readonly hidden = new Set<string>();

  /** To be called in the order in which records were given. */
  recordsFor(topic: string, record: EncodedRecord): readonly EncodedRecord[] {
    const records = this.replace?.(topic, record) ?? [record];
    for (const one of records) if (one !== record) this.added.add(one);
    return records;
  }

  written(topic: string, partition: number, baseOffset: number, records: readonly EncodedRecord[]): void {
    for (const [index, record] of this.replace ? records.entries() : [])
      if (this.added.has(record)) this.hidden.add(`${baseOffset + index} ${partition} ${topic}`);
  }

  visible<T extends { readonly offset: number }>(topic: string, partition: number, records: T[]): T[] {
    if (this.hidden.size === 0) return records;
    return records.filter(({ offset }) => !this.hidden.has(`${offset} ${partition} ${topic}`));
  }
}
