import { allocateFrame } from '../../kafka/protocol/frame-memory.js';
import { SIZE_FIELD_BYTES } from '../../kafka/protocol/frames.js';

/** A chunk costs far more than a byte, so those of a client that sends a byte at a time are joined. */
const MOST_LOOSE_CHUNKS = 1024;
/** A frame gets its memory once it is at most this many times what has come of it. */
const MOST_TRUST = 64;

/** Cuts a byte stream into frames. What it holds is bounded by what was sent, whatever a size field claims. */
export class FrameSplitter {
  private chunks: Buffer[] = [];
  private length = 0;
  private looseChunks = 0;
  /** The first frame, while chunks are copied into it as they come. What follows it is in `chunks`. */
  private growing: { readonly frame: Buffer; filled: number } | undefined;

  constructor(private readonly maxMessageBytes: number) {}

  get bufferedBytes(): number {
    return this.length + (this.growing?.filled ?? 0);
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
    if (this.growing) return this.fill(this.growing);
    if (this.length < SIZE_FIELD_BYTES) return undefined;
    const size = this.peek(SIZE_FIELD_BYTES).readInt32BE(0);
    const frameBytes = size < 0 || size > this.maxMessageBytes ? this.length : SIZE_FIELD_BYTES + size;
    if ((this.chunks[0] as Buffer).length >= frameBytes) return this.take(frameBytes);
    if (frameBytes > MOST_TRUST * this.length) return undefined;
    this.growing = { frame: allocateFrame(frameBytes), filled: 0 };
    return this.fill(this.growing);
  }

  clear(): void {
    this.chunks = [];
    this.length = 0;
    this.growing = undefined;
  }

  private fill(growing: { readonly frame: Buffer; filled: number }): Buffer | undefined {
    const { frame } = growing;
    while (growing.filled < frame.length && this.chunks.length > 0) {
      growing.filled += this.take(frame.length - growing.filled).copy(frame, growing.filled);
    }
    if (growing.filled < frame.length) return undefined;
    this.growing = undefined;
    return frame;
  }

  /** Up to `bytes` from the first chunk. */
  private take(bytes: number): Buffer {
    const first = this.chunks[0] as Buffer;
    this.length -= Math.min(bytes, first.length);
    if (first.length <= bytes) return this.chunks.shift() as Buffer;
    this.chunks[0] = first.subarray(bytes);
    return first.subarray(0, bytes);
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
