import { Errors } from '../../../kafka/protocol/error-codes.js';
import { readMarker } from '../../../kafka/protocol/records/marker.js';
import { type LogRecord, type RecordBatch, readBatches } from '../../../kafka/protocol/records/record-batch.js';
import type { Admin } from '../admin.js';
import type { PartitionState } from './metadata.js';
import { consumerOffset, type Fetched, fetchFromLeader, inRange } from './partition-requests.js';

const FETCH_BYTES = 8 * 1024 * 1024;

/** Parsed batches by base offset. The checksum tells when truncation or compaction has put another batch there. */
type Parsed = Map<number, { readonly crc: number; readonly records: readonly LogRecord[] }>;

export type Logs = Pick<LogReader, 'read'>;

/** Reads partitions as a consumer would. Matchers read again and again, so each batch is parsed only once. */
export class LogReader {
  private readonly parsed = new Map<string, Parsed>();

  constructor(private readonly admin: Admin) {}

  /** The records from `from`, or from the log's start where that is out of range, up to the end as it is now. */
  async read(partition: PartitionState, committedOnly: boolean, from = 0): Promise<LogRecord[]> {
    return (await this.readRest(partition, committedOnly, from)).records;
  }

  /**
   * A view that goes on giving the records it has given, once the log's start has passed them. A matcher's own wait
   * reaches retention, which must not take the evidence.
   */
  remembering(): Logs {
    const seen = new Map<string, LogRecord[]>();
    return {
      read: async (partition, committedOnly, from = 0) => {
        const { start, records } = await this.readRest(partition, committedOnly, from);
        const earlier = start > from ? seen.get(keyOf(partition)) : undefined;
        const all = earlier?.filter(({ offset }) => offset >= from && offset < start).concat(records) ?? records;
        seen.set(keyOf(partition), all);
        return all;
      },
    };
  }

  /** For a single pass, which would only fill the memory with parsed records. */
  async readOnce(partition: PartitionState, committedOnly: boolean): Promise<Iterable<LogRecord[]>> {
    const { start, batches } = await this.fetchRest(partition, committedOnly, 0);
    return recordsByBatch(batches, start);
  }

  private async readRest(partition: PartitionState, committedOnly: boolean, from: number) {
    const { start, batches } = await this.fetchRest(partition, committedOnly, from);
    const key = keyOf(partition);
    const parsed: Parsed = this.parsed.get(key) ?? new Map();
    this.parsed.set(key, parsed);
    const records: LogRecord[] = [];
    for (const batch of batches) {
      for (const record of parse(batch, parsed)) if (record.offset >= start) records.push(record);
    }
    return { start, records };
  }

  private async fetchRest(partition: PartitionState, committedOnly: boolean, from: number) {
    const fetch = (offset: number) =>
      fetchFromLeader(this.admin, partition, { offset, maxBytes: FETCH_BYTES, committedOnly });
    let offset = from;
    let fetched = await fetch(offset);
    if (fetched.errorCode === Errors.OFFSET_OUT_OF_RANGE) {
      offset = await consumerOffset(this.admin, partition, 'earliest');
      if (offset < from) return { start: from, batches: [] };
      fetched = await fetch(offset);
    }
    const start = offset;
    const end = committedOnly ? fetched.lastStableOffset : fetched.highWatermark;
    const batches: RecordBatch[] = [];
    for (;;) {
      const all = readBatches(inRange(fetched, partition).records);
      for (const batch of deliverable(all, fetched.abortedTransactions)) batches.push(batch);
      offset = (all.at(-1)?.lastOffset ?? end) + 1;
      if (offset >= end) return { start, batches };
      fetched = await fetch(offset);
    }
  }
}

function keyOf({ topicId, index }: PartitionState): string {
  return `${topicId}/${index}`;
}

function* recordsByBatch(batches: readonly RecordBatch[], start: number): Iterable<LogRecord[]> {
  for (const batch of batches) yield batch.records().filter(({ offset }) => offset >= start);
}

function parse(batch: RecordBatch, parsed: Parsed): readonly LogRecord[] {
  const { baseOffset, crc } = batch;
  const known = parsed.get(baseOffset);
  if (known?.crc === crc) return known.records;
  const records = batch.records();
  parsed.set(baseOffset, { crc, records });
  return records;
}

/** Leaves out markers, and what the listed transactions wrote. */
function deliverable(batches: readonly RecordBatch[], aborted: Fetched['abortedTransactions']): RecordBatch[] {
  const ahead = (aborted ?? []).toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  return batches.filter((batch) => {
    for (let next = ahead.at(-1); next && next.firstOffset <= batch.lastOffset; next = ahead.at(-1)) {
      aborting.add(next.producerId);
      ahead.pop();
    }
    if (!batch.isControl) return !(batch.isTransactional && aborting.has(batch.producerId));
    if (aborting.has(batch.producerId) && readMarker(batch)?.committed === false) aborting.delete(batch.producerId);
    return false;
  });
}
