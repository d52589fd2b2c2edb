import type { Timer } from '../../base/clock.js';
import { ByteStream, type Parser } from '../calls/byte-stream.js';
import type { Call } from '../calls/call.js';
import { digestOf } from '../calls/digest.js';
import type { Answer, Expectation, Line, Protocol, Request, Visit } from '../calls/protocol.js';
import { withoutSecrets } from '../calls/secrets.js';

const [OP_QUERY, OP_COMPRESSED, OP_MSG] = [2004, 2012, 2013];
const [MORE_TO_COME, EXHAUST_ALLOWED] = [1 << 1, 1 << 16];
/** Where, in an OP_MSG, its flags are, and the first element of its command. */
const [FLAGS_AT, COMMAND_AT] = [16, 25];
const BSON_STRING = 0x02;
const LONGEST_BYTES = 64 * 1024 * 1024;
const SETS_UP = /^(hello|ismaster|sasl\w+|authenticate|ping|buildinfo|endsessions)$/i;
const READS = /^(find|aggregate|count|distinct|getMore|list\w+|killCursors)$/;
/** With it, a driver's monitor has the server keep its answer back for so long. */
const AWAIT_FIELD = Buffer.from('\x10maxAwaitTimeMS\0', 'latin1');

interface MongoRequest extends Request {
  readonly expectation?: Expectation;
}

/** MongoDB's messages. Only their frames and the names of their commands are read. */
export class MongoProtocol implements Protocol {
  readonly serverKind = 'MongoDB';
  private readonly requests: ByteStream = new ByteStream(readMessages(() => this.requested(this.requests.take())));
  private readonly answers: ByteStream = new ByteStream(
    readMessages(() => this.line.answered({ bytes: this.answers.take(), outcome: 'an answer', isError: false })),
  );
  private monitor: Timer | undefined;

  constructor(private readonly line: Line) {}

  static recognises(written: Buffer): boolean {
    return written.length > 16 && written.readInt32LE(8) === 0 && [OP_QUERY, OP_MSG].includes(written.readInt32LE(12));
  }

  sent(bytes: Buffer): void {
    this.requests.push(bytes);
  }

  expect({ expectation = 'none' }: MongoRequest): Expectation {
    return expectation;
  }

  received(bytes: Buffer): void {
    this.answers.push(bytes);
  }

  rest(direction: 'sent' | 'received'): Buffer {
    return (direction === 'sent' ? this.requests : this.answers).takeAll();
  }

  /** A monitor's long poll waits on the cluster's clock, and is then asked as one that does not wait. */
  apply({ bytes, call }: MongoRequest, visit: Visit): Promise<Answer | undefined> {
    const field = call ? -1 : bytes.indexOf(AWAIT_FIELD);
    if (field < 0) return visit.pass();
    const [atOnce, at] = [Buffer.from(bytes), field + AWAIT_FIELD.length];
    atOnce.writeInt32LE(0, at);
    atOnce.writeUInt32LE(bytes.readUInt32LE(FLAGS_AT) & ~EXHAUST_ALLOWED, FLAGS_AT);
    visit.park();
    return new Promise((resolve) => {
      this.monitor = visit.after(bytes.readInt32LE(at), () => visit.pass(atOnce).then(resolve));
    });
  }

  close(): void {
    this.monitor?.cancel();
  }

  private requested(bytes: Buffer): void {
    const isMessage = bytes.readInt32LE(12) === OP_MSG;
    const expectation = isMessage && bytes.readUInt32LE(FLAGS_AT) & MORE_TO_COME ? 'none' : 'owed';
    const request: MongoRequest = { bytes, expectation, call: isMessage ? mongoCall(bytes) : undefined };
    this.line.requested(request);
  }
}

function* readMessages(found: () => void): Parser {
  for (;;) {
    const head = yield { read: 16 };
    if (head.readInt32LE() > LONGEST_BYTES) throw new RangeError('Longer than any message');
    if (head.readInt32LE(12) === OP_COMPRESSED) throw new RangeError('Compressed messages are not followed');
    yield { skip: head.readInt32LE() - 16 };
    found();
  }
}

/** A command's name is its first key, whose value is its collection. */
function mongoCall(bytes: Buffer): Call | undefined {
  const end = bytes.indexOf(0, COMMAND_AT + 1);
  const command = /^\w{1,40}$/.exec(bytes.toString('utf8', COMMAND_AT + 1, end))?.[0] ?? 'command';
  if (SETS_UP.test(command)) return undefined;
  const hasName = bytes[COMMAND_AT] === BSON_STRING;
  const collection = hasName ? bytes.toString('utf8', end + 5, end + 4 + bytes.readInt32LE(end + 1)) : undefined;
  const label = collection === undefined ? command : `${command} ${withoutSecrets(collection)}`;
  return {
    protocol: 'mongodb',
    verb: command,
    label,
    shape: label,
    content: digestOf(bytes.subarray(FLAGS_AT)),
    writes: !READS.test(command),
    seen: () => [{ command, collection }],
    transientErrors: () => [],
  };
}
