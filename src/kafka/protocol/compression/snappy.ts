import { Reader } from '../reader.js';
import { Writer } from '../writer.js';
import { type Codec, chunksOf, lazily, readLittleEndian } from './codec.js';

const snappyjs = lazily((): Record<'compress' | 'uncompress', (bytes: Buffer) => Buffer> => require('snappyjs'));

// Java clients frame their blocks as the xerial library does. librdkafka sends one bare block.
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_VERSION = 1;
const XERIAL_HEADER_BYTES = 16;
const BLOCK_BYTES = 32 * 1024;

const LITERAL = 0;
const SHORT_COPY = 1;
const COPY = 2;
const LONGEST_INLINE_LITERAL = 60;

export const snappy: Codec = {
  compress(bytes) {
    const writer = new Writer();
    writer.bytes(XERIAL_MAGIC);
    writer.int32(XERIAL_VERSION);
    writer.int32(XERIAL_VERSION); // the oldest version that can read it
    for (const chunk of chunksOf(bytes, BLOCK_BYTES)) {
      const block = snappyjs().compress(chunk);
      writer.int32(block.length);
      writer.bytes(block);
    }
    return writer.toBuffer();
  },

  decompress(bytes, budget) {
    const blocks = bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC) ? xerialBlocks(bytes) : [bytes];
    const size = blocks.reduce((sum, block) => sum + measure(block), 0);
    budget.inflate(size);
    return Buffer.concat(blocks.map((block) => snappyjs().uncompress(block)));
  },
};

function xerialBlocks(bytes: Buffer): Buffer[] {
  const reader = new Reader(bytes);
  const blocks: Buffer[] = [];
  while (reader.remaining > 0) {
    const length = reader.int32();
    // Streams may be concatenated, so a header can stand wherever a length can.
    if (length === XERIAL_MAGIC.readInt32BE()) reader.bytes(XERIAL_HEADER_BYTES - 4);
    else blocks.push(reader.bytes(length));
  }
  return blocks;
}

/** A block's inflated size. The library trusts the size that a block claims, and pads one that is cut short. */
function measure(block: Buffer): number {
  const reader = new Reader(block);
  const claimed = reader.unsignedVarint();
  let size = 0;
  while (reader.remaining > 0) {
    const tag = readLittleEndian(reader, 1);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === LITERAL) {
      if (length > LONGEST_INLINE_LITERAL) length = readLittleEndian(reader, length - LONGEST_INLINE_LITERAL) + 1;
      reader.bytes(length);
    } else {
      let distance = readLittleEndian(reader, kind === SHORT_COPY ? 1 : kind === COPY ? 2 : 4);
      if (kind === SHORT_COPY) {
        length = ((tag >> 2) & 7) + 4;
        distance += (tag >> 5) << 8;
      }
      if (distance === 0 || distance > size) throw new Error('a copy starts outside its block');
    }
    size += length;
  }
  if (size !== claimed) throw new Error(`a block of ${size} bytes claims to have ${claimed}`);
  return size;
}
