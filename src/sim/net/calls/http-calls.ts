import { ByteStream, type Parser } from './byte-stream.js';
import { type CallTracker, type PendingCall, PlainCalls } from './call-tracker.js';

/** The query is left out, since it may hold a token. */
const REQUEST_LINE = /^([A-Z-]{3,20}) ([^ ?]+)\S* HTTP\/1\.[01]\r\n/;
const LONGEST_REQUEST_LINE = 16 * 1024;

const requestLineOf = (bytes: Buffer) => REQUEST_LINE.exec(bytes.toString('latin1', 0, LONGEST_REQUEST_LINE));

/** HTTP/1.1. Clients begin a write with each request, so only responses need parsing. */
export class HttpCalls implements CallTracker {
  private readonly calls: (PendingCall & { readonly method: string })[] = [];
  private readonly responses = new ByteStream(this.readResponses());
  /** After an upgrade, or in a tunnel. */
  private upgraded: PlainCalls | undefined;
  private isSubscribed = false;

  static recognises(bytes: Buffer): boolean {
    return requestLineOf(bytes) !== null;
  }

  get pending(): PendingCall | undefined {
    return this.upgraded ? this.upgraded.pending : this.calls[0];
  }

  get mayPush(): boolean {
    return this.upgraded !== undefined || this.isSubscribed;
  }

  get isPooled(): boolean {
    return !this.mayPush;
  }

  sent(bytes: Buffer): void {
    this.upgraded?.sent();
    const [, method, path] = (!this.upgraded && requestLineOf(bytes)) || [];
    if (method) this.calls.push({ method, name: `the answer to ${method} ${path}`, answer: 'owed' });
  }

  received(bytes: Buffer): void {
    if (this.upgraded) this.upgraded.received();
    else this.responses.push(bytes);
  }

  private *readResponses(): Parser {
    for (;;) {
      const status = Number(/^HTTP\/1\.\d (\d{3})/.exec(String(yield 'line'))?.[1]);
      if (!status) throw new RangeError('No status line');
      const headers = yield* readHeaders();
      const [call] = this.calls;
      if (status === 101 || (call?.method === 'CONNECT' && status < 300)) {
        this.upgraded = new PlainCalls();
        yield { skip: Number.POSITIVE_INFINITY };
      }
      if (status < 200) continue;
      this.isSubscribed =
        call?.method === 'GET' && headers.get('content-type')?.startsWith('text/event-stream') === true;
      if (call && !headers.has('content-length')) {
        this.calls[0] = { ...call, answer: this.isSubscribed ? 'lapsing' : 'streaming' };
      }
      if (call?.method !== 'HEAD' && status !== 204 && status !== 304) yield* skipBody(headers);
      this.isSubscribed = false;
      this.calls.shift();
    }
  }
}

function* readHeaders(): Parser<Map<string, string>> {
  const headers = new Map<string, string>();
  for (let line = yield 'line'; line.length > 0; line = yield 'line') {
    const [, name = '', value = ''] = /^([^:]*):\s*(.*)/.exec(line.toString('latin1').toLowerCase()) ?? [];
    headers.set(name, value);
  }
  return headers;
}

function* skipBody(headers: ReadonlyMap<string, string>): Parser<void> {
  if (!headers.get('transfer-encoding')?.includes('chunked')) {
    // Without a length, it ends with the connection.
    yield { skip: Number(headers.get('content-length') ?? Number.POSITIVE_INFINITY) };
    return;
  }
  for (;;) {
    const size = Number.parseInt(String(yield 'line'), 16);
    if (size === 0) break;
    yield { skip: size + '\r\n'.length };
  }
  yield* readHeaders();
}
