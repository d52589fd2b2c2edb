import { lazily } from '../../base/lazily.js';

/** Below this, calling the addon saves nothing, and most tests never load it. */
const ADDON_FROM_BYTES = 2048;

/** It uses the processor's instruction. It is an optional dependency, which some platforms lack. */
const addon = lazily((): { crc32c(bytes: Uint8Array): number } | null => {
  try {
    return require('@node-rs/crc32');
  } catch {
    return null;
  }
});

// The JavaScript libraries read a byte at a time, which is several times slower than these tables.
const POLYNOMIAL = 0x82f63b78;
const STRIDE = 16;

/** Row n holds the checksum of each byte that n zero bytes follow. */
const TABLE = new Int32Array(STRIDE * 256);
for (let byte = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
  TABLE[byte] = crc;
}
for (let index = 256; index < TABLE.length; index++) TABLE[index] = addByte(TABLE[index - 256] as number, 0);

function addByte(crc: number, byte: number): number {
  return (crc >>> 8) ^ (TABLE[(crc ^ byte) & 0xff] as number);
}

/** The share of four bytes that `row` more bytes of their stride follow. */
function shareOf(word: number, row: number): number {
  return (
    (TABLE[(row + 3) * 256 + (word & 0xff)] as number) ^
    (TABLE[(row + 2) * 256 + ((word >>> 8) & 0xff)] as number) ^
    (TABLE[(row + 1) * 256 + ((word >>> 16) & 0xff)] as number) ^
    (TABLE[row * 256 + (word >>> 24)] as number)
  );
}

/** CRC-32C of the bytes from `start` on, as a signed number. */
export function crc32c(bytes: Uint8Array, start = 0): number {
  const native = bytes.length >= ADDON_FROM_BYTES && addon();
  return native ? native.crc32c(bytes.subarray(start)) | 0 : crc32cByTable(bytes, start);
}

export function crc32cByTable(bytes: Uint8Array, start: number): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let crc = -1;
  let at = start;
  for (; at + STRIDE <= length; at += STRIDE) {
    crc =
      shareOf(view.getInt32(at + 12, true), 0) ^
      shareOf(view.getInt32(at + 8, true), 4) ^
      shareOf(view.getInt32(at + 4, true), 8) ^
      shareOf(view.getInt32(at, true) ^ crc, 12);
  }
  for (; at < length; at++) crc = addByte(crc, view.getUint8(at));
  return ~crc;
}
