const TWO_TO_32 = 2 ** 32;
const FIRST_CAPACITY = 256;
/** Below this size a copy is cheaper than another piece. */
const SHARE_FROM_BYTES = 1024;

/** Writes Kafka's primitive types into a list of pieces, sharing large buffers instead of copying them. */
export class Writer {
  private readonly sealed: Buffer[] = [];
  private buffer = Buffer.allocUnsafe(FIRST_CAPACITY);
  private start = 0;
  private position = 0;
  private sealedLength = 0;

  get length(): number {
    return this.sealedLength + this.position - this.start;
  }

  int8(value: number): void {
    this.reserve(1);
    this.position = this.buffer.writeInt8(value, this.position);
  }

  int16(value: number): void {
    this.reserve(2);
    this.position = this.buffer.writeInt16BE(value, this.position);
  }

  uint16(value: number): void {
    this.reserve(2);
    this.position = this.buffer.writeUInt16BE(value, this.position);
  }

  int32(value: number): void {
    this.reserve(4);
    this.position = this.buffer.writeInt32BE(value, this.position);
  }

  int64(value: number): void {
    this.reserve(8);
    writeInt64(this.buffer, value, this.position);
    this.position += 8;
  }

  float64(value: number): void {
    this.reserve(8);
    this.position = this.buffer.writeDoubleBE(value, this.position);
  }

  unsignedVarint(value: number): void {
    this.reserve(10);
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.buffer[this.position++] = (rest % 0x80) | 0x80;
    this.buffer[this.position++] = rest;
  }

  /** Zigzag encoding, for varints and varlongs alike. */
  varint(value: number): void {
    const magnitude = value < 0 ? -value - 1 : value;
    const rest = Math.floor(magnitude / 0x40);
    this.reserve(1);
    this.buffer[this.position++] = ((magnitude % 0x40) << 1) | (value < 0 ? 1 : 0) | (rest > 0 ? 0x80 : 0);
    if (rest > 0) this.unsignedVarint(rest);
  }

  bytes(bytes: Buffer): void {
    if (bytes.length < SHARE_FROM_BYTES) {
      this.reserve(bytes.length);
      this.buffer.set(bytes, this.position);
      this.position += bytes.length;
    } else {
      this.seal();
      this.sealed.push(bytes);
      this.sealedLength += bytes.length;
    }
  }

  text(text: string, length: number, encoding: 'utf8' | 'base64url' = 'utf8'): void {
    if (length === 0) return;
    this.reserve(length);
    const written = this.buffer.write(text, this.position, length, encoding);
    if (written !== length) throw new RangeError(`"${text}" is not ${length} bytes of ${encoding}`);
    this.position += length;
  }

  pieces(): Buffer[] {
    this.seal();
    return this.sealed;
  }

  toBuffer(): Buffer {
    return Buffer.concat(this.pieces());
  }

  private reserve(length: number): void {
    if (this.position + length <= this.buffer.length) return;
    this.seal();
    this.buffer = Buffer.allocUnsafe(Math.max(length, Math.min(this.buffer.length * 2, 65536)));
    this.start = 0;
    this.position = 0;
  }

  private seal(): void {
    if (this.position === this.start) return;
    this.sealed.push(this.buffer.subarray(this.start, this.position));
    this.sealedLength += this.position - this.start;
    this.start = this.position;
  }
}

/** How many bytes `Writer.varint` takes. */
export function varintBytes(value: number): number {
  let count = 1;
  for (let limit = 0x40; value >= limit || value < -limit; limit *= 0x80) count++;
  return count;
}

/** 2^63, the nearest double to the largest int64, is written as that. */
export function writeInt64(buffer: Buffer, value: number, at: number): void {
  const saturated = value >= 2 ** 63;
  const high = saturated ? 0x7fffffff : Math.floor(value / TWO_TO_32);
  buffer.writeInt32BE(high, at);
  buffer.writeUInt32BE(saturated ? 0xffffffff : value - high * TWO_TO_32, at + 4);
}
