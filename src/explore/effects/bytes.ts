import { isUtf8 } from 'node:buffer';
import { unzipSync } from 'node:zlib';

/** No JSON begins so. */
const BINARY = '0x';
const MOST_UNPACKED_BYTES = 16 * 1024 * 1024;

/** Protobuf is often valid UTF-8, and shows by its control characters. */
export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !/[^\P{Cc}\t\n\r]/u.test(bytes.toString());
}

/** As a field holds bytes that are no text. */
export function binaryValue(bytes: Buffer): string {
  return BINARY + bytes.toString('hex');
}

export function isBinary(value: string): boolean {
  return value.startsWith(BINARY);
}

/** Those of a field that holds binary or text. */
export function bytesOf(value: string): Buffer | undefined {
  if (isBinary(value)) return Buffer.from(value.slice(BINARY.length), 'hex');
  return value.startsWith('"') ? Buffer.from(JSON.parse(value)) : undefined;
}

/** What gzip or zlib has packed, and any other bytes as they are. */
export function unpacked(bytes: Buffer): Buffer {
  if (!/^(1f8b|78(01|9c|da))/.test(bytes.toString('hex', 0, 2))) return bytes;
  try {
    return unzipSync(bytes, { maxOutputLength: MOST_UNPACKED_BYTES });
  } catch {
    return bytes;
  }
}
