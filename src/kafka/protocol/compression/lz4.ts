import { lazily } from '../../../base/lazily.js';
import { lz4Blocks } from '../../../base/reference-codecs.js';
import { Reader } from '../reader.js';
import { type Codec, chunksOf, littleEndian, readLittleEndian } from './codec.js';

// The library's blocks are used but not its frames, which it checks otherwise than Kafka does.
const xxhash = lazily((): { xxHash32(bytes: Uint8Array): number } => require('js-xxhash'));

const MAGIC = 0x184d2204;
const Flag = { contentChecksum: 0x04, contentSize: 0x08, blockChecksum: 0x10 } as const;
/** Version 1 with independent blocks and no dictionary, the only kind that Kafka reads. */
const REQUIRED_FLAGS = 0x60;
const MAX_BLOCK_BYTES: Readonly<Record<number, number>> = { 64: 2 ** 16, 80: 2 ** 18, 96: 2 ** 20, 112: 2 ** 22 };
const BLOCKS_OF_64_KIB = 64;
const CHUNK_BYTES = 2 ** 16;
const STORED = 2 ** 31;
const BLOCK_TOO_LARGE = 'a block is larger than its frame allows';

interface Frame {
  readonly maxBlockBytes: number;
  readonly blocks: { readonly content: Buffer; readonly stored: boolean }[];
}

export const lz4: Codec = {
  compress(bytes) {
    const descriptor = Buffer.of(REQUIRED_FLAGS, BLOCKS_OF_64_KIB);
    const pieces = [littleEndian(MAGIC, 4), descriptor, Buffer.of(descriptorChecksum(descriptor))];
    for (const chunk of chunksOf(bytes, CHUNK_BYTES)) {
      const block = lz4Blocks.compress(chunk);
      if (block.length < chunk.length) pieces.push(littleEndian(block.length, 4), block);
      else pieces.push(littleEndian(STORED + chunk.length, 4), chunk);
    }
    return Buffer.concat([...pieces, littleEndian(0, 4)]);
  },

  decompress(bytes, budget) {
    const { blocks, maxBlockBytes } = readFrame(bytes);
    const pieces = blocks.map(({ content, stored }) => {
      const piece = stored ? content : lz4Blocks.decompress(content, maxBlockBytes);
      if (!piece) throw new Error(BLOCK_TOO_LARGE);
      budget.inflate(piece.length);
      return piece;
    });
    return Buffer.concat(pieces);
  },
};

function checksumOf(bytes: Buffer): number {
  return xxhash().xxHash32(bytes);
}

function descriptorChecksum(descriptor: Buffer): number {
  return (checksumOf(descriptor) >>> 8) & 0xff;
}

function readFrame(bytes: Buffer): Frame {
  const reader = new Reader(bytes);
  if (readLittleEndian(reader, 4) !== MAGIC) throw new Error('it is not a frame');
  const flags = readLittleEndian(reader, 1);
  const maxBlockBytes = MAX_BLOCK_BYTES[readLittleEndian(reader, 1)];
  const otherFlags = flags & ~(Flag.contentChecksum | Flag.contentSize | Flag.blockChecksum);
  if (otherFlags !== REQUIRED_FLAGS || !maxBlockBytes) throw new Error('Kafka does not read this kind of frame');
  if (flags & Flag.contentSize) reader.bytes(8);
  const descriptor = bytes.subarray(4, bytes.length - reader.remaining);
  if (readLittleEndian(reader, 1) !== descriptorChecksum(descriptor)) throw new Error('its header is damaged');

  const blocks: Frame['blocks'] = [];
  for (let header = readLittleEndian(reader, 4); header % STORED > 0; header = readLittleEndian(reader, 4)) {
    const content = reader.bytes(header % STORED);
    if (content.length > maxBlockBytes) throw new Error(BLOCK_TOO_LARGE);
    if (flags & Flag.blockChecksum && readLittleEndian(reader, 4) !== checksumOf(content)) {
      throw new Error('a block is damaged');
    }
    blocks.push({ content, stored: header >= STORED });
  }
  // Kafka wants this checksum to be there, but does not compare it.
  if (flags & Flag.contentChecksum) reader.bytes(4);
  return { blocks, maxBlockBytes };
}
