import { readMarker } from '../../protocol/records/marker.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import { type InFlight, type InFlightRecord, isAcquirable, type Span } from './in-flight.js';

export interface Appetite {
  readonly maxRecords: number;
  /** How many records it would like in one span. */
  readonly batchSize: number;
  /** Whether `maxRecords` is exact. Otherwise a batch of the log is never cut. */
  readonly isRecordLimit: boolean;
}

export interface Limits {
  readonly maxRecordLocks: number;
  readonly maxDeliveries: number;
}

/** Chooses among the batches that were read the records that a member gets, span by span. */
export function choose(
  inFlight: InFlight,
  batches: readonly RecordBatch[],
  appetite: Appetite,
  limits: Limits,
): InFlightRecord[][] {
  let lastOffset = batches.at(-1)?.lastOffset ?? -1;
  let room = Math.min(appetite.maxRecords, limits.maxRecordLocks - inFlight.records.length);
  if (room <= 0) {
    // A full window cannot grow, but what lies within it can be handed out again.
    room = Math.min(appetite.maxRecords, inFlight.endOffset - inFlight.nextFetchOffset);
    lastOffset = Math.min(lastOffset, inFlight.endOffset - 1);
  }
  const chosen: InFlightRecord[][] = [];
  let firstOffset = Math.max(inFlight.startOffset, batches[0]?.baseOffset ?? 0);
  while (firstOffset <= lastOffset && room > 0) {
    const span = inFlight.at(firstOffset)?.span;
    if (!span) {
      const end =
        (inFlight.within({ firstOffset, lastOffset }).find((record) => record.span)?.offset ?? lastOffset + 1) - 1;
      const fresh = firstDeliveries(
        inFlight,
        batches,
        { firstOffset, lastOffset: end },
        { ...appetite, maxRecords: room },
      );
      for (const record of fresh) chosen.push(record);
      room -= fresh.flat().length;
      firstOffset = end + 1;
      continue;
    }
    const candidates = inFlight
      .within({ firstOffset, lastOffset: Math.min(span.lastOffset, lastOffset) })
      .filter(isAcquirable);
    const isThrottled = candidates.some(({ deliveryCount }) => deliveryCount >= throttledFrom(limits));
    if (isThrottled && chosen.length > 0) break;
    const again = redeliveries(appetite.isRecordLimit ? candidates.slice(0, room) : candidates, span, limits);
    if (again.length > 0) chosen.push(again);
    room = isThrottled ? 0 : room - again.length;
    firstOffset = span.lastOffset + 1;
  }
  return chosen;
}

function firstDeliveries(
  inFlight: InFlight,
  batches: readonly RecordBatch[],
  { firstOffset, lastOffset }: Span,
  { maxRecords, batchSize, isRecordLimit }: Appetite,
): InFlightRecord[][] {
  const enoughAt = firstOffset + maxRecords - 1;
  const batchEnd = batches.find((batch) => batch.baseOffset <= enoughAt && enoughAt <= batch.lastOffset)?.lastOffset;
  const end = Math.min(lastOffset, batchEnd ?? enoughAt);
  const starts = [firstOffset];
  for (const { baseOffset } of isRecordLimit ? [] : batches) {
    if (baseOffset <= end && baseOffset - (starts.at(-1) ?? 0) >= Math.max(1, batchSize)) starts.push(baseOffset);
  }
  return starts.map((start, index) => {
    const span = { firstOffset: start, lastOffset: (starts[index + 1] ?? end + 1) - 1 };
    const records = inFlight.cover(span);
    for (const record of records) record.span = span;
    return isRecordLimit ? records.slice(0, maxRecords) : records;
  });
}

/**
 * Records that keep coming back are handed out in ever smaller portions, and alone on their last attempt, so that one
 * that kills its consumer does not take its neighbours with it.
 */
function redeliveries(candidates: readonly InFlightRecord[], span: Span, limits: Limits): InFlightRecord[] {
  const isLastAttempt = ({ deliveryCount }: InFlightRecord) =>
    limits.maxDeliveries > 2 && deliveryCount === limits.maxDeliveries - 1;
  const taken: InFlightRecord[] = [];
  let portion: number | undefined;
  for (const record of candidates) {
    if (isLastAttempt(record) && taken.length > 0) break;
    const halvings = record.deliveryCount - throttledFrom(limits) + 1;
    if (halvings > 0) portion ??= Math.max(1, (span.lastOffset - span.firstOffset + 1) >> halvings);
    taken.push(record);
    if (isLastAttempt(record) || taken.length === portion) break;
  }
  return taken;
}

function throttledFrom({ maxDeliveries }: Limits): number {
  return Math.max(2, Math.ceil(maxDeliveries / 2));
}

/** The batches that these transactions wrote. Their markers are not among them. */
export function abortedBatches(
  batches: readonly RecordBatch[],
  transactions: readonly { producerId: number; firstOffset: number }[],
): RecordBatch[] {
  const endOf = ({ producerId, firstOffset }: (typeof transactions)[number]) =>
    batches.find((batch) => batch.producerId === producerId && batch.baseOffset > firstOffset && readMarker(batch))
      ?.baseOffset ?? Number.POSITIVE_INFINITY;
  return transactions.flatMap((transaction) => {
    const end = endOf(transaction);
    return batches.filter(
      ({ producerId, isTransactional, baseOffset }) =>
        isTransactional &&
        producerId === transaction.producerId &&
        baseOffset >= transaction.firstOffset &&
        baseOffset < end,
    );
  });
}
