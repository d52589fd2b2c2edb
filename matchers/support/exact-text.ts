import { isUtf8 } from 'node:buffer';
import type { KafkaRecord } from '../../src/api/handles/types.js';

// Decoding turns every byte that is no UTF-8 into U+FFFD, so different bytes give one text. Here each such byte becomes
// a lone surrogate of its own, as with Python's surrogateescape. No valid text has those.

const ESCAPE_BASE = 0xdc00;
const ESCAPE = /([\udc80-\udcff])/u;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Equal only for equal bytes. */
export function exactText(given: Uint8Array): string {
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  for (let at = 0; at < bytes.length; ) {
    const first = bytes.readUInt8(at);
    const character = bytes.subarray(at, at + (first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4));
    const isValid = isUtf8(character);
    text += isValid ? character.toString() : String.fromCharCode(ESCAPE_BASE + first);
    at += isValid ? character.length : 1;
  }
  return text;
}

/** The reverse of `exactText`. */
export function bytesOfText(text: string): Buffer {
  const parts = text.split(ESCAPE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part))),
  );
}

export function isValidText(text: string): boolean {
  return !LONE_SURROGATE.test(text);
}

/** The text as it is read back, once `append` has written it. */
export function asWritten(text: string): string {
  return isValidText(text) ? text : Buffer.from(text).toString();
}

/** The record, with exact text wherever decoding has lost bytes. */
export function withExactText(record: KafkaRecord): KafkaRecord {
  const { key, value, headers } = record.bytes;
  const isLossy = (bytes: Buffer | null): bytes is Buffer => bytes !== null && !isUtf8(bytes);
  if (!isLossy(key) && !isLossy(value) && !headers.some(([, content]) => isLossy(content))) return record;
  // What a codec has made of the bytes stays.
  const exact = (decoded: string | null, bytes: Buffer | null) =>
    isLossy(bytes) && decoded === bytes.toString() ? exactText(bytes) : decoded;
  const header = (name: string) => {
    const texts = headers.filter(([other]) => other === name).map(([, content]) => (content ? exactText(content) : ''));
    return [name, texts.length > 1 ? texts : texts.join()];
  };
  return {
    ...record,
    key: exact(record.key, key),
    value: exact(record.value, value),
    headers: Object.fromEntries(Object.keys(record.headers).map(header)),
  };
}
