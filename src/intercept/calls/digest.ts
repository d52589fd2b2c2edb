import { createHash } from 'node:crypto';

/** Seconds or milliseconds since 1970, and dates with a time of day. */
const TIME = /(?<!\d)[1-4]\d{9}(\d{3})?(\.\d+)?(?!\d)|\d{4}-\d\d-\d\d[T ]\d\d(:|%3A)\d\d\3\d\d(\.\d+)?/g;
const LONGEST_SEARCHED_BYTES = 64 * 1024;

export function digestOf(bytes: Buffer | string): string {
  return createHash('sha1').update(bytes).digest('base64');
}

/** The same for requests that differ only in the times that they give, as those of a poll do. */
export function contentOf(bytes: Buffer | string): string {
  return digestOf(bytes.length > LONGEST_SEARCHED_BYTES ? bytes : bytes.toString('latin1').replace(TIME, ''));
}
