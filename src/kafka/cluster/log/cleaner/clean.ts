import type { TopicConfig } from '../../config/topic-config.js';
import type { ProducerStates } from '../producers/producer-states.js';
import { Segment } from '../segment.js';
import { OFFSET_ENTRY_BYTES, TIME_ENTRY_BYTES } from '../segment-index.js';
import { maxSegmentBytes } from '../segment-limits.js';
import { BatchFilter, keyText } from './batch-filter.js';
import { type DirtyLog, firstUncleanableOffset } from './cleanable.js';
import { CleanedTransactions } from './cleaned-transactions.js';

type Group = [Segment, ...Segment[]];

/** One round of compaction, over all that may be cleaned. Gives the offset at which the dirty part now begins. */
export function clean(log: DirtyLog, producers: ProducerStates | undefined): number {
  const { segments, config, firstDirtyOffset, now } = log;
  const endOffset = firstUncleanableOffset(log);
  const abortsFrom = (offset: number) => producers?.transactions.overlapping(offset, endOffset) ?? [];
  const latest = latestOffsets(log, endOffset, new CleanedTransactions(abortsFrom(firstDirtyOffset)));
  const filter = new BatchFilter(latest, now, config.get('delete.retention.ms'));
  const transactions = new CleanedTransactions(abortsFrom(0));

  const cleaned = grouped(segments.between(0, endOffset), config).map((group) => {
    const merged = new Segment(group[0].baseOffset, config, now);
    for (const segment of group) {
      for (const batch of segment.batchesFrom(0)) {
        // The round's last batch stays so that readers get to its end, and a producer's so that it can go on.
        const keepsHeader = batch.lastOffset + 1 === endOffset || producers?.restsOn(batch) === true;
        const left = filter.filter(batch, { isObsolete: transactions.isObsolete(batch), keepsHeader });
        if (left) merged.append(left, now);
      }
      merged.modifiedAt = segment.modifiedAt;
    }
    merged.close();
    return merged;
  });
  segments.replaceBefore(endOffset, cleaned);
  producers?.transactions.forgetAborted(endOffset, transactions.abortsWithBatches);
  return Math.max(firstDirtyOffset, endOffset);
}

/** Where each key of the dirty part last occurs. An aborted record replaces nothing. */
function latestOffsets(log: DirtyLog, endOffset: number, transactions: CleanedTransactions): Map<string, number> {
  const latest = new Map<string, number>();
  for (const batch of log.segments.batchesFrom(log.firstDirtyOffset)) {
    if (batch.baseOffset >= endOffset) break;
    if (transactions.isObsolete(batch) || batch.isControl) continue;
    for (const { key, offset } of batch.records()) {
      if (key !== null && offset >= log.firstDirtyOffset) latest.set(keyText(key), offset);
    }
  }
  return latest;
}

/** Neighbours become one segment if they would fit in one as they are before cleaning. */
function grouped(segments: readonly Segment[], config: TopicConfig): Group[] {
  const [maxBytes, maxIndexBytes] = [maxSegmentBytes(config), config.get('segment.index.bytes')];
  const groups: Group[] = [];
  let used = { log: 0, offsets: 0, times: 0 };
  for (const segment of segments) {
    const own = {
      log: segment.sizeInBytes,
      offsets: segment.index.offsets.length * OFFSET_ENTRY_BYTES,
      times: segment.index.times.length * TIME_ENTRY_BYTES,
    };
    used = { log: used.log + own.log, offsets: used.offsets + own.offsets, times: used.times + own.times };
    const group = groups.at(-1);
    if (group && used.log <= maxBytes && Math.max(used.offsets, used.times) <= maxIndexBytes) group.push(segment);
    else {
      groups.push([segment]);
      used = own;
    }
  }
  return groups;
}
