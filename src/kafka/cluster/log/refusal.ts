import type { AppendResult } from './replica-log.js';

export type Refusal = Extract<AppendResult, { ok: false }>;

/** Kafka explains itself only where single records are at fault. */
export function refusal(errorCode: number): Refusal {
  return { ok: false, errorCode, errorMessage: null, recordErrors: [] };
}
