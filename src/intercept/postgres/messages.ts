import type { Parser } from '../calls/byte-stream.js';

/** A type, which is one letter, and a body. */
export interface Message {
  readonly type: string;
  readonly body: Buffer;
}

const LONGEST_BYTES = 2 ** 30;

/** `types` are the letters that may come from this side. */
export function* readMessage(types: string): Parser<Message> {
  const type = (yield { read: 1 }).toString('latin1');
  if (!types.includes(type)) throw new RangeError('Not a message of PostgreSQL');
  return { type, body: yield* readBody() };
}

export function* readBody(): Parser<Buffer> {
  const length = (yield { read: 4 }).readInt32BE();
  if (length > LONGEST_BYTES) throw new RangeError('Longer than any message');
  return yield { read: length - 4 };
}

/** Text in `parts` is ended by a zero. */
export function message(type: string, ...parts: (string | Buffer)[]): Message {
  return {
    type,
    body: Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(`${part}\0`) : part))),
  };
}

export function encode(messages: readonly Message[]): Buffer {
  return Buffer.concat(
    messages.flatMap(({ type, body }) => {
      const head = Buffer.alloc(5, type, 'latin1');
      head.writeInt32BE(body.length + 4, 1);
      return [head, body];
    }),
  );
}

export function decode(bytes: Buffer): Message[] {
  const messages: Message[] = [];
  for (let at = 0; at + 5 <= bytes.length; at += 1 + bytes.readInt32BE(at + 1)) {
    const body = bytes.subarray(at + 5, at + 1 + bytes.readInt32BE(at + 1));
    messages.push({ type: bytes.toString('latin1', at, at + 1), body });
  }
  return messages;
}

/** Reads the fields of a body in turn. It throws a RangeError past the end. */
export class Fields {
  private at = 0;

  constructor(private readonly body: Buffer) {}

  text(): string {
    const end = this.body.indexOf(0, this.at);
    if (end < 0) throw new RangeError('A text has no end');
    const text = this.body.toString('utf8', this.at, end);
    this.at = end + 1;
    return text;
  }

  skipFormats(): void {
    this.at += 2 + 2 * this.body.readUInt16BE(this.at);
  }

  /** A count, and so many values that each give their length. */
  values(): (string | null)[] {
    const count = this.body.readUInt16BE(this.at);
    this.at += 2;
    return Array.from({ length: count }, () => {
      const length = this.body.readInt32BE(this.at);
      this.at += 4 + Math.max(0, length);
      return length < 0 ? null : this.body.toString('utf8', this.at - length, this.at);
    });
  }

  rest(): Buffer {
    return this.body.subarray(this.at);
  }
}

export function sqlStateOf({ body }: Message): string {
  return /(?:^|\0)C(\w{5})\0/.exec(body.toString('latin1'))?.[1] ?? 'an error';
}

export function rowsIn(bytes: Buffer): (string | null)[][] {
  return decode(bytes).flatMap(({ type, body }) => (type === 'D' ? [new Fields(body).values()] : []));
}
