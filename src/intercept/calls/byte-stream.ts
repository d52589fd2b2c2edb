/** A step of a parser: so many bytes, which it gets or skips, or a line, which it gets without its end. */
export type Need =
  | { readonly read: number }
  | { readonly skip: number; readonly onPiece?: ((piece: Buffer) => void) | undefined }
  | 'line';
export type Parser<T = never> = Generator<Need, T, Buffer>;

const CRLF = Buffer.from('\r\n');
/** No line of the protocols that are followed is longer. */
const LONGEST_LINE_BYTES = 1024 * 1024;

export const EMPTY: Buffer = Buffer.alloc(0);

export function join(pieces: readonly Buffer[]): Buffer {
  return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
}

/** Feeds a parser from chunks that may be split anywhere, and keeps the bytes until they are taken. */
export class ByteStream {
  private consumed: Buffer[] = [];
  private unread: Buffer[] = [];
  private unreadBytes = 0;
  /** While the parser runs: the bytes at hand, of which those from `start` to `end` are consumed. */
  private window = { bytes: EMPTY, start: 0, end: 0 };
  private need: Need | undefined;

  constructor(private readonly parser: Parser) {}

  /** Throws a RangeError where the bytes are not the parser's protocol. */
  push(chunk: Buffer): void {
    let need = this.need ?? this.parser.next().value;
    this.need = need;
    this.unread.push(chunk);
    this.unreadBytes += chunk.length;
    if (need !== 'line' && 'read' in need && this.unreadBytes < need.read) return;
    const window = { bytes: join(this.unread), start: 0, end: 0 };
    const { bytes } = window;
    this.window = window;
    try {
      for (;;) {
        const at = window.end;
        const length = need === 'line' ? bytes.indexOf(CRLF, at) - at : 'read' in need ? need.read : need.skip;
        if (need !== 'line' && !(length >= 0)) throw new RangeError('A length is not a count');
        if (length < 0 || at + length > bytes.length) break;
        window.end += need === 'line' ? length + CRLF.length : length;
        const piece = bytes.subarray(at, at + length);
        if (need !== 'line' && 'skip' in need) need.onPiece?.(piece);
        need = this.parser.next(piece).value;
      }
      if (need !== 'line' && 'skip' in need) {
        need.onPiece?.(bytes.subarray(window.end));
        need = { ...need, skip: need.skip - (bytes.length - window.end) };
        window.end = bytes.length;
      }
      if (need === 'line' && bytes.length - window.end > LONGEST_LINE_BYTES) throw new RangeError('A line has no end');
    } finally {
      this.need = need;
      this.keepWindow();
      this.unread = window.end < bytes.length ? [bytes.subarray(window.end)] : [];
      this.unreadBytes = bytes.length - window.end;
    }
  }

  /** All that the parser has consumed since this was last called. */
  take(): Buffer {
    this.keepWindow();
    return join(this.consumed.splice(0));
  }

  /** As `take`, with what the parser has yet to consume. */
  takeAll(): Buffer {
    this.unreadBytes = 0;
    return Buffer.concat([this.take(), ...this.unread.splice(0)]);
  }

  private keepWindow(): void {
    const { window } = this;
    if (window.end > window.start) this.consumed.push(window.bytes.subarray(window.start, window.end));
    window.start = window.end;
  }
}
