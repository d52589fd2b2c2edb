import { commitParts, fetchPositions, placeName, readParts, writeParts } from '../../history/parts.js';
import { printable } from '../../history/words.js';
import { KafkaOperation } from '../../intercept/kafka/operation.js';
import type { Operation } from '../../intercept/operation.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';
import { MalformedError } from '../../kafka/protocol/error-codes.js';
import { type LogRecord, readBatches } from '../../kafka/protocol/records/record-batch.js';
import type { Records } from '../../kafka/protocol/tables.js';
import { type Marks, markOf, marksOfCall, marksOfRecord, numbersIn } from './marks.js';

/** Writes that only prepare for work. A client makes them on its own, and as often as its timing has it. */
const HANDSHAKES = /^(JoinGroup|SyncGroup|LeaveGroup|InitProducerId|Add(Partitions|Offsets)ToTxn)$|Heartbeat$/;

/** One thing that an operation carries: a record, or else the operation itself. */
export interface Item {
  readonly marks: Marks;
  /** What the operation would be called if it carried only this, where that differs. */
  readonly label?: string;
}

/** Follows what the operations of one start carry. A commit carries the records that it covers, as does an EndTxn. */
export class Contents {
  /** Those in the records that it has been given, once there are any. */
  private numbers: Set<string> | undefined;
  /** By partition and offset: the records that it has been given, and has not committed. */
  private readonly uncommitted = new Map<string, Map<number, Item>>();
  private readonly committed = new Map<string, number>();
  /** By transactional id. */
  private readonly inTransaction = new Map<string, Item[]>();

  get hasFetched(): boolean {
    return this.numbers !== undefined;
  }

  /** Nothing for a lookup, a handshake, or a commit that moves no offset. */
  of(operation: Operation, answer: unknown): Item[] {
    if (!(operation instanceof KafkaOperation)) return [{ marks: marksOfCall(operation, this.numbers) }];
    const { request, topicNames, label } = operation;
    const itself = [{ marks: [markOf(label)] }];
    if (operation.isRoutine) return this.fetched(operation, answer);
    switch (request.api) {
      case 'Produce': {
        const items = writeParts(request, undefined, topicNames).flatMap(({ topic, batches }) =>
          recordsIn(batches).map((one) => ({
            marks: marksOfRecord(topic, one, this.numbers),
            label: printable(`Produce to ${topic}`),
          })),
        );
        return items.length > 0 ? items : itself;
      }
      case 'OffsetCommit':
      case 'TxnOffsetCommit':
        return this.covered(request, operation);
      case 'EndTxn':
        return this.inTransaction.get(request.body.transactionalId) ?? itself;
      default:
        return operation.writes && !HANDSHAKES.test(request.api) ? itself : [];
    }
  }

  applied(operation: Operation, items: readonly Item[]): void {
    if (!(operation instanceof KafkaOperation)) return;
    const { request, topicNames } = operation;
    if (request.api === 'EndTxn') this.inTransaction.delete(request.body.transactionalId);
    if (request.api === 'Produce' || request.api === 'TxnOffsetCommit') {
      const id = request.body.transactionalId;
      if (id && items.length > 0) this.inTransaction.set(id, [...(this.inTransaction.get(id) ?? []), ...items]);
    }
    if (request.api !== 'OffsetCommit' && request.api !== 'TxnOffsetCommit') return;
    for (const part of commitParts(request, undefined, topicNames)) {
      const open = this.uncommitted.get(placeName(part));
      for (const offset of open?.keys() ?? []) if (offset < part.offset) open?.delete(offset);
      this.committed.set(placeName(part), part.offset);
    }
  }

  private fetched({ request, topicNames }: KafkaOperation, answer: unknown): Item[] {
    const positions = request.api === 'Fetch' ? fetchPositions(request, topicNames) : [];
    return readParts(answer as Response | undefined, topicNames).flatMap((part) => {
      const place = placeName(part);
      // A batch comes whole, also where only its end was asked for.
      const from = positions.find((one) => placeName(one) === place)?.offset ?? 0;
      const open = this.uncommitted.get(place) ?? new Map<number, Item>();
      this.uncommitted.set(place, open);
      return recordsIn(part.batches)
        .filter(({ offset }) => offset >= from)
        .map((record) => {
          const item = { marks: marksOfRecord(part.topic, record) };
          open.set(record.offset, item);
          this.numbers ??= new Set();
          for (const number of numbersIn(record)) this.numbers.add(number);
          return item;
        });
    });
  }

  /** The latest first, since a commit is known by how far it reaches. */
  private covered(request: Request<'OffsetCommit' | 'TxnOffsetCommit'>, { topicNames }: KafkaOperation): Item[] {
    const parts = commitParts(request, undefined, topicNames);
    const records = parts.flatMap((part) =>
      [...(this.uncommitted.get(placeName(part)) ?? [])].flatMap(([offset, item]) =>
        offset < part.offset ? item : [],
      ),
    );
    if (records.length > 0) return records.reverse();
    return parts
      .filter((part) => part.offset !== this.committed.get(placeName(part)))
      .map((part) => ({ marks: [markOf(placeName(part), String(part.offset))] }));
  }
}

function recordsIn(batches: Records): LogRecord[] {
  try {
    return readBatches(batches).flatMap((batch) => (batch.isControl ? [] : batch.records()));
  } catch (error) {
    // It is for the broker to refuse them.
    if (error instanceof MalformedError) return [];
    throw error;
  }
}
