import { Errors, RETRIABLE_CODES } from './generated/error-codes.js';

export { Errors };
export type ErrorName = keyof typeof Errors;
export type ErrorCode = (typeof Errors)[ErrorName];

const NAMES = new Map<number, string>(Object.entries(Errors).map(([name, code]) => [code, name]));

export function errorName(code: number): string {
  return NAMES.get(code) ?? `ERROR_${code}`;
}

/** Whether Kafka's own clients try again after this error. */
export function isRetriable(code: number): boolean {
  return RETRIABLE_CODES.includes(code);
}

/** Bytes that are not what the protocol says they must be. */
export class MalformedError extends Error {
  override name = 'MalformedError';
}
