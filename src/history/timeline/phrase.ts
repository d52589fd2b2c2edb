import { errorName } from '../../kafka/protocol/error-codes.js';
import { listOf } from '../words.js';

/** The two halves of a line: what was asked, after the API's name, and what came of it. */
export interface Phrase {
  readonly asked: string;
  /** Absent where errors by name, or "ok", say it all. */
  readonly answered?: string | undefined;
}

export function errorNames(codes: readonly number[]): string {
  return listOf([...new Set(codes)].map(errorName));
}
