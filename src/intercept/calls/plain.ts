import { EMPTY } from './byte-stream.js';
import type { Call } from './call.js';
import { digestOf } from './digest.js';
import type { Expectation, Line, Protocol } from './protocol.js';

/** Any protocol in which a write is followed by a read. The first bytes that come back count as the answer. */
export class PlainProtocol implements Protocol {
  readonly serverKind = 'TCP server';
  readonly mayPush = true;
  tail: 'lapsing' | undefined;
  /** How many writes have had an answer. */
  answers = 0;
  private isAwaiting = false;

  constructor(private readonly line: Line) {}

  sent(bytes: Buffer): void {
    this.line.requested({ bytes, call: plainCall(bytes) });
  }

  expect(): Expectation {
    this.isAwaiting = true;
    this.tail = undefined;
    return 'possible';
  }

  received(bytes: Buffer): void {
    const { isAwaiting } = this;
    this.isAwaiting = false;
    this.tail = 'lapsing';
    if (isAwaiting) this.answers++;
    if (isAwaiting) this.line.answered({ bytes, outcome: 'an answer', isError: false });
    else this.line.unasked(bytes);
  }

  rest(): Buffer {
    return EMPTY;
  }
}

function plainCall(bytes: Buffer): Call {
  return {
    protocol: 'tcp',
    verb: 'write',
    label: 'a write over TCP',
    shape: '',
    content: digestOf(bytes),
    writes: true,
    seen: () => [{ bytes }],
    transientErrors: () => [],
  };
}
