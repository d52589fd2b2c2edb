import { MalformedError } from './error-codes.js';
import type { ItemBudget } from './limits.js';

const TWO_TO_32 = 2 ** 32;

/** Reads Kafka's primitive types, and throws `MalformedError` rather than read past the end. */
export class Reader {
  constructor(
    private readonly buffer: Buffer,
    private position = 0,
    private readonly items?: ItemBudget,
  ) {}

  get remaining(): number {
    return this.buffer.length - this.position;
  }

  int8(): number {
    return (this.uint8() << 24) >> 24;
  }

  int16(): number {
    return this.buffer.readInt16BE(this.take(2));
  }

  uint16(): number {
    return this.buffer.readUInt16BE(this.take(2));
  }

  int32(): number {
    return this.buffer.readInt32BE(this.take(4));
  }

  int64(): number {
    return readInt64(this.buffer, this.take(8));
  }

  float64(): number {
    return this.buffer.readDoubleBE(this.take(8));
  }

  unsignedVarint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.uint8();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
    throw new MalformedError('A varint is longer than 5 bytes');
  }

  varint(): number {
    const zigzag = this.unsignedVarint();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  varlong(): number {
    // The sign bit is split off first, so that the magnitude keeps all 53 bits.
    let byte = this.uint8();
    const negative = (byte & 1) === 1;
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 2 ** 6; byte >= 0x80; scale *= 128) {
      if (scale > 2 ** 62) throw new MalformedError('A varlong is longer than 10 bytes');
      byte = this.uint8();
      magnitude += (byte & 0x7f) * scale;
    }
    return negative ? -magnitude - 1 : magnitude;
  }

  /** A view, not a copy. */
  bytes(length: number): Buffer {
    const start = this.take(length);
    return this.buffer.subarray(start, start + length);
  }

  skip(length: number): void {
    this.take(length);
  }

  /** The next bytes as a reader of their own, on the same budget. */
  section(length: number): Reader {
    return new Reader(this.bytes(length), 0, this.items);
  }

  /** Comes before a list is read. Each item takes a byte at least. */
  expectItems(count: number): void {
    if (count > this.remaining) throw new MalformedError(`${count} items cannot fit in ${this.remaining} bytes`);
    this.items?.spend(count);
  }

  text(length: number, encoding: 'utf8' | 'base64url' = 'utf8'): string {
    const start = this.take(length);
    return this.buffer.toString(encoding, start, start + length);
  }

  private uint8(): number {
    const byte = this.buffer[this.position];
    if (byte === undefined) throw this.shortOf(1);
    this.position++;
    return byte;
  }

  private take(length: number): number {
    if (length < 0 || length > this.remaining) throw this.shortOf(length);
    this.position += length;
    return this.position - length;
  }

  private shortOf(length: number): MalformedError {
    return new MalformedError(`Expected ${length} more bytes, but ${this.remaining} remain`);
  }
}

/** Exact up to 2^53, and the nearest double beyond. */
export function readInt64(buffer: Buffer, at: number): number {
  return buffer.readInt32BE(at) * TWO_TO_32 + buffer.readUInt32BE(at + 4);
}
