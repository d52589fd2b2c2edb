import { Errors } from '../../protocol/error-codes.js';
import type { RecordsBudget } from '../../protocol/limits.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { TopicConfig } from '../config/topic-config.js';
import type { Refusal } from './refusal.js';
import { NO_TIMESTAMP } from './segment.js';
import { isCompacted } from './segment-limits.js';

export interface AcceptedRecords {
  readonly ok: true;
  readonly maxTimestamp: number;
  /** Whether their offsets count up from 0. */
  readonly areNumbered: boolean;
}

/** A refusal names every record that the topic cannot take. One such record fails its whole batch. */
export function validateRecords(
  batch: RecordBatch,
  config: TopicConfig,
  now: number,
  budget: RecordsBudget | undefined,
): AcceptedRecords | Refusal {
  const needsKeys = isCompacted(config);
  const usesCreateTime = config.get('message.timestamp.type') === 'CreateTime';
  const earliest = now - config.get('message.timestamp.before.max.ms');
  const latest = now + config.get('message.timestamp.after.max.ms');

  function timestampProblem(timestamp: number): string | undefined {
    if (!usesCreateTime || timestamp === NO_TIMESTAMP) {
      return batch.usesLogAppendTime ? 'Only a broker may mark a timestamp as LogAppendTime' : undefined;
    }
    if (timestamp > latest) return `The timestamp ${timestamp} is after ${latest}: see message.timestamp.after.max.ms`;
    if (timestamp >= earliest) return undefined;
    return `The timestamp ${timestamp} is before ${earliest}: see message.timestamp.before.max.ms`;
  }

  let errorCode: number = Errors.INVALID_RECORD;
  const recordErrors: { batchIndex: number; batchIndexErrorMessage: string }[] = [];
  const accepted = { ok: true as const, maxTimestamp: NO_TIMESTAMP, areNumbered: true };
  let count = 0;
  batch.skim((offset, timestamp, hasKey) => {
    const batchIndex = count++;
    if (timestamp > accepted.maxTimestamp) accepted.maxTimestamp = timestamp;
    if (offset !== batchIndex) accepted.areNumbered = false;
    const lacksKey = needsKeys && !hasKey;
    const problem = lacksKey ? 'A record of a compacted topic must have a key' : timestampProblem(timestamp);
    if (problem === undefined) return;
    if (!lacksKey) errorCode = Errors.INVALID_TIMESTAMP;
    recordErrors.push({ batchIndex, batchIndexErrorMessage: problem });
  }, budget);
  const first = recordErrors[0];
  if (!first) return accepted;
  const errorMessage = `${recordErrors.length} of ${count} records were refused. ${first.batchIndexErrorMessage}`;
  return { ok: false, errorCode, errorMessage, recordErrors };
}
