/** A step of a parser: so many bytes, which it gets or skips, or a line, which it gets without its end. */
export type Need = { readonly read: number } | { readonly skip: number } | 'line';
export type Parser<T = never> = Generator<Need, T, Buffer>;

const EMPTY = Buffer.alloc(0);
const CRLF = Buffer.from('\r\n');
/** No line of the protocols that are followed is longer. */
const LONGEST_LINE_BYTES = 1024 * 1024;

/** Feeds a parser from chunks that may be split anywhere. Skipped bytes are never copied. */
export class ByteStream {
  private rest: Buffer = EMPTY;
  private need: Need;

  constructor(private readonly parser: Parser) {
    this.need = parser.next().value;
  }

  /** Throws where the bytes are not the parser's protocol. */
  push(chunk: Buffer): void {
    let bytes = this.rest.length === 0 ? chunk : Buffer.concat([this.rest, chunk]);
    for (;;) {
      const { need } = this;
      const length = need === 'line' ? bytes.indexOf(CRLF) : 'read' in need ? need.read : need.skip;
      if (need !== 'line' && !(length >= 0)) throw new RangeError('A length is not a count');
      if (length < 0 || length > bytes.length) break;
      this.need = this.parser.next(bytes.subarray(0, length)).value;
      bytes = bytes.subarray(need === 'line' ? length + CRLF.length : length);
    }
    if (this.need !== 'line' && 'skip' in this.need) {
      this.need = { skip: this.need.skip - bytes.length };
      bytes = EMPTY;
    }
    if (bytes.length > LONGEST_LINE_BYTES) throw new RangeError('A line has no end');
    // The owner may reuse its buffer.
    this.rest = bytes.length === 0 ? EMPTY : Buffer.from(bytes);
  }
}
