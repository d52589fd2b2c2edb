import { snappyBlocks } from '../../../base/reference-codecs.js';
import { Reader } from '../reader.js';
import { Writer } from '../writer.js';
import { type Codec, chunksOf } from './codec.js';

// Java clients frame their blocks as the xerial library does. librdkafka sends one bare block.
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_VERSION = 1;
const XERIAL_HEADER_BYTES = 16;
const BLOCK_BYTES = 32 * 1024;
/** Three bytes can copy 64. */
const BEST_RATIO = 22;

export const snappy: Codec = {
  compress(bytes) {
    const writer = new Writer();
    writer.bytes(XERIAL_MAGIC);
    writer.int32(XERIAL_VERSION);
    writer.int32(XERIAL_VERSION); // the oldest version that can read it
    for (const chunk of chunksOf(bytes, BLOCK_BYTES)) {
      const block = snappyBlocks.compress(chunk);
      writer.int32(block.length);
      writer.bytes(block);
    }
    return writer.toBuffer();
  },

  decompress(bytes, budget) {
    const blocks = bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC) ? xerialBlocks(bytes) : [bytes];
    budget.inflate(blocks.reduce((sum, block) => sum + claimedSize(block), 0));
    return Buffer.concat(blocks.map((block) => snappyBlocks.decompress(block, claimedSize(block)) as Buffer));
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

function claimedSize(block: Buffer): number {
  const size = new Reader(block).unsignedVarint();
  if (size > BEST_RATIO * block.length) throw new Error(`a block of ${block.length} bytes claims to hold ${size}`);
  return size;
}
