import { ByteStream, type Parser } from './byte-stream.js';
import type { CallTracker, PendingCall } from './call-tracker.js';

const BLOCKING = /^(B[LRZ]?M?(POP(MIN|MAX|LPUSH)?|MOVE)|XREAD(GROUP)? .*\bBLOCK)\b/;
const SUBSCRIBING = /^([PS]?SUBSCRIBE|MONITOR)\b/;
/** What a subscriber hears unasked. Its other pushes confirm a command. */
const UNASKED = /^([PS]?MESSAGE|INVALIDATE)$/;
/** The words that tell a command's kind are short, and among its first. */
const LONGEST_WORD_BYTES = 16;
const WORDS_KEPT = 8;

/** RESP 2 and 3, in which each command gets one reply, in order. */
export class RedisCalls implements CallTracker {
  private readonly calls: PendingCall[] = [];
  private readonly commands = new ByteStream(this.readCommands());
  private readonly replies = new ByteStream(this.readReplies());
  private isSubscribed = false;

  static recognises(bytes: Buffer): boolean {
    return /^\*\d+\r\n\$\d+\r\n/.test(bytes.toString('latin1', 0, 32));
  }

  get pending(): PendingCall | undefined {
    return this.calls[0];
  }

  get mayPush(): boolean {
    return this.isSubscribed || this.pending?.answer === 'lapsing';
  }

  sent(bytes: Buffer): void {
    this.commands.push(bytes);
  }

  received(bytes: Buffer): void {
    this.replies.push(bytes);
  }

  private *readCommands(): Parser {
    for (;;) {
      const words: string[] = [];
      yield* readValue(words);
      const command = words.join(' ');
      this.isSubscribed ||= SUBSCRIBING.test(command);
      this.calls.push({ name: `Redis to answer ${words[0]}`, answer: BLOCKING.test(command) ? 'lapsing' : 'owed' });
      if (command === 'QUIT') this.calls.push({ name: 'Redis to close the connection', answer: 'possible' });
    }
  }

  private *readReplies(): Parser {
    for (;;) {
      const words: string[] = [];
      const type = yield* readValue(words);
      const mayBePush = type === '>' || (type === '*' && this.isSubscribed);
      if (!mayBePush || !UNASKED.test(words[0] ?? '')) this.calls.shift();
    }
  }
}

/** Gives the sign of the value's type, and adds its first short strings to `words`, in upper case. */
function* readValue(words: string[]): Parser<string> {
  const line = (yield 'line').toString('latin1');
  const [type, count] = [line.charAt(0), Number(line.slice(1))];
  if ('$!='.includes(type) && count >= 0) {
    const isKept = count <= LONGEST_WORD_BYTES && words.length < WORDS_KEPT;
    const text = yield isKept ? { read: count + 2 } : { skip: count + 2 };
    if (isKept) words.push(text.toString('latin1', 0, count).toUpperCase());
  } else if ('*~>%|'.includes(type)) {
    for (let left = '%|'.includes(type) ? 2 * count : count; left > 0; left--) yield* readValue(words);
  } else if (!'$+-:_#,('.includes(type)) throw new RangeError('No RESP type');
  // Attributes come before the value that they are about.
  return type === '|' ? yield* readValue(words) : type;
}
