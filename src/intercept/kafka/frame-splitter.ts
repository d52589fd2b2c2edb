import { SIZE_FIELD_BYTES } from '../../kafka/protocol/frames.js';

/** A chunk costs far more than a byte, so those of a client that sends a byte at a time are joined. */
const MOST_LOOSE_CHUNKS = 1024;

/** Cuts a byte stream into frames. It holds only what was sent, whatever a size field claims. */
export class FrameSplitter {
  private chunks: Buffer[] = [];
  private length = 0;
  private looseChunks = 0;

  constructor(private readonly maxMessageBytes: number) {}

  get bufferedBytes(): number {
    return this.length;
  }

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
    this.looseChunks = Math.min(this.looseChunks + 1, this.chunks.length);
    if (this.looseChunks < MOST_LOOSE_CHUNKS) return;
    this.chunks.push(Buffer.concat(this.chunks.splice(-MOST_LOOSE_CHUNKS)));
    this.looseChunks = 0;
  }

  /** The next whole frame. After an impossible size nothing can be trusted, so that "frame" is all there is. */
  next(): Buffer | undefined {
    if (this.length < SIZE_FIELD_BYTES) return undefined;
    const size = this.peek(SIZE_FIELD_BYTES).readInt32BE(0);
    const frameBytes = size < 0 || size > this.maxMessageBytes ? this.length : SIZE_FIELD_BYTES + size;
    if (this.length < frameBytes) return undefined;
    const first = this.peek(frameBytes);
    this.length -= frameBytes;
    if (first.length === frameBytes) return this.chunks.shift();
    this.chunks[0] = first.subarray(frameBytes);
    return first.subarray(0, frameBytes);
  }

  clear(): void {
    this.chunks = [];
    this.length = 0;
  }

  /** The first chunk, grown to hold at least `bytes`. */
  private peek(bytes: number): Buffer {
    const first = this.chunks[0];
    if (first && first.length >= bytes) return first;
    const joined = Buffer.concat(this.chunks, this.length);
    this.chunks = [joined];
    return joined;
  }
}
