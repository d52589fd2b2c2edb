import type { RecordsBudget } from '../limits.js';
import { Reader } from '../reader.js';
import { type Codec, chunksOf, lazily, littleEndian, readLittleEndian } from './codec.js';

const fzstd = lazily((): typeof import('fzstd') => require('fzstd'));

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const Flag = { dictionary: 0x03, checksum: 0x04, reserved: 0x08, singleSegment: 0x20 } as const;
const BlockType = { stored: 0, repeatedByte: 1, compressed: 2 } as const;
const MAX_BLOCK_BYTES = 2 ** 17;
const MIN_WINDOW_LOG = 10;
/** The reference decoder's default limit, which Kafka keeps. */
const MAX_WINDOW_BYTES = 2 ** 27;

interface Frame {
  readonly blocks: Buffer;
  readonly blockCount: number;
  /** What its blocks can refer back to, which may be far less than its header asks for. */
  readonly windowBytes: number;
  readonly contentSize: number | undefined;
}

export const zstd: Codec = {
  /** A valid frame of stored blocks. It is no smaller than its content: Node 20 has no zstd encoder. */
  compress(bytes) {
    const chunks = bytes.length > 0 ? [...chunksOf(bytes, MAX_BLOCK_BYTES)] : [bytes];
    const blocks = chunks.flatMap((chunk, index) => {
      const last = index === chunks.length - 1 ? 1 : 0;
      return [littleEndian((chunk.length << 3) | (BlockType.stored << 1) | last, 3), chunk];
    });
    return Buffer.concat([frameHeader(MAX_BLOCK_BYTES), ...blocks]);
  },

  decompress(bytes, budget) {
    const pieces: Uint8Array[] = [];
    let size = 0;
    for (const { blocks, windowBytes, contentSize } of affordableFrames(bytes, budget)) {
      const start = size;
      const stream = new (fzstd().Decompress)((piece) => {
        size += piece.length;
        budget.inflate(piece.length);
        if (piece.length > 0) pieces.push(piece);
      });
      // The library allocates whatever window a header asks for, so it is given a header of ours.
      stream.push(new Uint8Array(Buffer.concat([frameHeader(windowBytes), blocks])), true);
      if (contentSize !== undefined && contentSize !== size - start) {
        throw new Error(`a frame of ${size - start} bytes claims to have ${contentSize}`);
      }
    }
    return Buffer.concat(pieces);
  },
};

function frameHeader(windowBytes: number): Buffer {
  const windowLog = Math.max(MIN_WINDOW_LOG, Math.ceil(Math.log2(windowBytes)));
  return Buffer.concat([littleEndian(MAGIC, 4), Buffer.of(0, (windowLog - MIN_WINDOW_LOG) << 3)]);
}

function affordableFrames(bytes: Buffer, budget: RecordsBudget): Frame[] {
  const frames: Frame[] = [];
  for (const frame of readFrames(bytes)) {
    budget.moveWindow(frame.blockCount * (frame.windowBytes + MAX_BLOCK_BYTES));
    frames.push(frame);
  }
  return frames;
}

function* readFrames(bytes: Buffer): Iterable<Frame> {
  const reader = new Reader(bytes);
  do {
    const magic = readLittleEndian(reader, 4);
    if (magic === MAGIC) yield readFrame(bytes, reader);
    else if (magic >>> 4 === SKIPPABLE_MAGIC) reader.bytes(readLittleEndian(reader, 4));
    else throw new Error('it is not a frame');
  } while (reader.remaining > 0);
}

function readFrame(bytes: Buffer, reader: Reader): Frame {
  const flags = readLittleEndian(reader, 1);
  const window = flags & Flag.singleSegment ? undefined : readLittleEndian(reader, 1);
  const dictionaryId = readLittleEndian(reader, (1 << (flags & Flag.dictionary)) >> 1);
  const sizeBytes = flags >> 6 === 0 && window !== undefined ? 0 : 1 << (flags >> 6);
  const contentSize = readLittleEndian(reader, sizeBytes) + (sizeBytes === 2 ? 256 : 0);
  const windowBytes =
    window === undefined ? contentSize : 2 ** (MIN_WINDOW_LOG + (window >> 3)) * (1 + (window & 7) / 8);
  if (flags & Flag.reserved || dictionaryId !== 0 || windowBytes > MAX_WINDOW_BYTES) {
    throw new Error('Kafka does not read this kind of frame');
  }

  const start = bytes.length - reader.remaining;
  const { blockCount, largestSize } = skipBlocks(reader);
  const blocks = bytes.subarray(start, bytes.length - reader.remaining);
  if (flags & Flag.checksum) reader.bytes(4);
  return {
    blocks,
    blockCount,
    windowBytes: Math.min(windowBytes, largestSize),
    contentSize: sizeBytes > 0 ? contentSize : undefined,
  };
}

/** `largestSize` is the most that the blocks can inflate to. */
function skipBlocks(reader: Reader): { blockCount: number; largestSize: number } {
  let blockCount = 0;
  let largestSize = 0;
  for (let last = false; !last; blockCount++) {
    const header = readLittleEndian(reader, 3);
    const type = (header >> 1) & 3;
    const size = header >> 3;
    if (size > MAX_BLOCK_BYTES) throw new Error('a block is larger than the format allows');
    reader.bytes(type === BlockType.repeatedByte ? 1 : size);
    largestSize += type === BlockType.compressed ? MAX_BLOCK_BYTES : size;
    last = (header & 1) === 1;
  }
  return { blockCount, largestSize };
}
