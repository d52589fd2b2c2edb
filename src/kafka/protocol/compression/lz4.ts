import { Reader } from '../reader.js';
import { type Codec, chunksOf, lazily, littleEndian, readLittleEndian } from './codec.js';

// The library's blocks are used but not its frames, which skip every check that Kafka makes.
interface Lz4Blocks {
  compressBound(length: number): number;
  compressBlock(source: Buffer, target: Buffer, start: number, length: number, table: Uint32Array): number;
  decompressBlock(source: Buffer, target: Buffer, start: number, length: number, targetStart: number): number;
}
const lz4js = lazily((): Lz4Blocks => require('lz4js'));
const xxh32 = lazily((): { hash(seed: number, bytes: Buffer, start: number, length: number): number } =>
  require('lz4js/xxh32.js'),
);

const MAGIC = 0x184d2204;
const Flag = { contentChecksum: 0x04, contentSize: 0x08, blockChecksum: 0x10 } as const;
/** Version 1 with independent blocks and no dictionary, the only kind that Kafka reads. */
const REQUIRED_FLAGS = 0x60;
const MAX_BLOCK_BYTES: Readonly<Record<number, number>> = { 64: 2 ** 16, 80: 2 ** 18, 96: 2 ** 20, 112: 2 ** 22 };
const BLOCKS_OF_64_KIB = 64;
/** The library matches closer to a block's end than strict decoders allow in a full block, so ours are never full. */
const CHUNK_BYTES = 2 ** 16 - 16;
const STORED = 2 ** 31;
const MIN_MATCH = 4;
const HASH_TABLE_SIZE = 2 ** 16;

interface Block {
  readonly content: Buffer;
  readonly stored: boolean;
  readonly size: number;
}

export const lz4: Codec = {
  compress(bytes) {
    const descriptor = Buffer.of(REQUIRED_FLAGS, BLOCKS_OF_64_KIB);
    const pieces = [littleEndian(MAGIC, 4), descriptor, Buffer.of(descriptorChecksum(descriptor))];
    for (const chunk of chunksOf(bytes, CHUNK_BYTES)) {
      const block = Buffer.alloc(lz4js().compressBound(chunk.length));
      const length = lz4js().compressBlock(chunk, block, 0, chunk.length, new Uint32Array(HASH_TABLE_SIZE));
      if (length > 0 && length < chunk.length) pieces.push(littleEndian(length, 4), block.subarray(0, length));
      else pieces.push(littleEndian(STORED + chunk.length, 4), chunk);
    }
    return Buffer.concat([...pieces, littleEndian(0, 4)]);
  },

  decompress(bytes, budget) {
    const blocks = readFrame(bytes);
    const size = blocks.reduce((sum, block) => sum + block.size, 0);
    budget.inflate(size);
    const result = Buffer.alloc(size);
    let position = 0;
    for (const block of blocks) {
      if (block.stored) block.content.copy(result, position);
      else lz4js().decompressBlock(block.content, result, 0, block.content.length, position);
      position += block.size;
    }
    return result;
  },
};

function checksumOf(bytes: Buffer): number {
  return xxh32().hash(0, bytes, 0, bytes.length) >>> 0;
}

function descriptorChecksum(descriptor: Buffer): number {
  return (checksumOf(descriptor) >>> 8) & 0xff;
}

function readFrame(bytes: Buffer): Block[] {
  const reader = new Reader(bytes);
  if (readLittleEndian(reader, 4) !== MAGIC) throw new Error('it is not a frame');
  const flags = readLittleEndian(reader, 1);
  const maxBlockBytes = MAX_BLOCK_BYTES[readLittleEndian(reader, 1)];
  const otherFlags = flags & ~(Flag.contentChecksum | Flag.contentSize | Flag.blockChecksum);
  if (otherFlags !== REQUIRED_FLAGS || !maxBlockBytes) throw new Error('Kafka does not read this kind of frame');
  if (flags & Flag.contentSize) reader.bytes(8);
  const descriptor = bytes.subarray(4, bytes.length - reader.remaining);
  if (readLittleEndian(reader, 1) !== descriptorChecksum(descriptor)) throw new Error('its header is damaged');

  const blocks: Block[] = [];
  for (let header = readLittleEndian(reader, 4); header % STORED > 0; header = readLittleEndian(reader, 4)) {
    const content = reader.bytes(header % STORED);
    const stored = header >= STORED;
    const size = stored ? content.length : measure(content);
    if (Math.max(size, content.length) > maxBlockBytes) throw new Error('a block is larger than its frame allows');
    if (flags & Flag.blockChecksum && readLittleEndian(reader, 4) !== checksumOf(content)) {
      throw new Error('a block is damaged');
    }
    blocks.push({ content, stored, size });
  }
  // Kafka wants this checksum to be there, but does not compare it.
  if (flags & Flag.contentChecksum) reader.bytes(4);
  return blocks;
}

/** A block's inflated size. The library would read and write out of bounds without a word. */
function measure(block: Buffer): number {
  const reader = new Reader(block);
  for (let size = 0; ; ) {
    const token = readLittleEndian(reader, 1);
    size += reader.bytes(readLength(reader, token >> 4)).length;
    if (reader.remaining === 0) return size;
    const distance = readLittleEndian(reader, 2);
    if (distance === 0 || distance > size) throw new Error('a match starts outside its block');
    size += MIN_MATCH + readLength(reader, token & 0x0f);
  }
}

function readLength(reader: Reader, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 0x0f; more; ) {
    const byte = readLittleEndian(reader, 1);
    length += byte;
    more = byte === 0xff;
  }
  return length;
}
