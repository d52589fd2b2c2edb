import { zstdFrames } from '../../../base/reference-codecs.js';
import { Reader } from '../reader.js';
import { type Codec, readLittleEndian } from './codec.js';

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const Flag = { dictionary: 0x03, checksum: 0x04, singleSegment: 0x20 } as const;
const BlockType = { stored: 0, repeatedByte: 1, compressed: 2 } as const;
const MAX_BLOCK_BYTES = 2 ** 17;
const MIN_WINDOW_LOG = 10;
/** The reference decoder's default limit when it streams, as it does in Kafka. */
const MAX_WINDOW_BYTES = 2 ** 27;

export const zstd: Codec = {
  compress: (bytes) => zstdFrames.compress(bytes),

  decompress(bytes, budget) {
    const largest = largestSize(bytes);
    const capacity = Math.min(largest, budget.inflatableBytes);
    let inflated: Buffer | undefined;
    try {
      inflated = zstdFrames.decompress(bytes, capacity);
      if (inflated) return inflated;
      if (capacity === largest) throw new Error('it is corrupt');
      throw new RangeError(`it inflates to more than ${capacity} bytes`);
    } finally {
      // When it fails, the library does not say how far it got.
      budget.forfeit(inflated?.length ?? capacity);
    }
  },
};

/** The most that the frames can inflate to. Java's clients do not say the size in the header. */
function largestSize(bytes: Buffer): number {
  const reader = new Reader(bytes);
  let size = 0;
  do {
    const magic = readLittleEndian(reader, 4);
    if (magic === MAGIC) size += skipFrame(reader);
    else if (magic >>> 4 === SKIPPABLE_MAGIC) reader.skip(readLittleEndian(reader, 4));
    else throw new Error('it is not a frame');
  } while (reader.remaining > 0);
  return size;
}

function skipFrame(reader: Reader): number {
  const flags = readLittleEndian(reader, 1);
  const window = flags & Flag.singleSegment ? undefined : readLittleEndian(reader, 1);
  reader.skip((1 << (flags & Flag.dictionary)) >> 1);
  const sizeBytes = flags >> 6 === 0 && window !== undefined ? 0 : 1 << (flags >> 6);
  const contentSize = readLittleEndian(reader, sizeBytes);
  const windowBytes =
    window === undefined ? contentSize : 2 ** (MIN_WINDOW_LOG + (window >> 3)) * (1 + (window & 7) / 8);
  if (windowBytes > MAX_WINDOW_BYTES) throw new Error('Kafka does not read this kind of frame');

  let largest = 0;
  for (let last = false; !last; ) {
    const header = readLittleEndian(reader, 3);
    const type = (header >> 1) & 3;
    const size = header >> 3;
    if (size > MAX_BLOCK_BYTES) throw new Error('a block is larger than the format allows');
    reader.skip(type === BlockType.repeatedByte ? 1 : size);
    largest += type === BlockType.compressed ? MAX_BLOCK_BYTES : size;
    last = (header & 1) === 1;
  }
  if (flags & Flag.checksum) reader.skip(4);
  return largest;
}
