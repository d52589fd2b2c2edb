import type { Parser } from '../calls/byte-stream.js';

export interface Head {
  readonly startLine: string;
  /** By their names in lower case. */
  readonly headers: Record<string, string>;
}

export function* readHead(startLine: RegExp): Parser<Head> {
  const first = (yield 'line').toString('latin1');
  if (!startLine.test(first)) throw new RangeError('Not HTTP/1.1');
  return { startLine: first, headers: yield* readHeaders() };
}

function* readHeaders(): Parser<Record<string, string>> {
  const headers = new Map<string, string>();
  for (let line = yield 'line'; line.length > 0; line = yield 'line') {
    const [, name, value] = /^([^:\s]+):[ \t]*(.*?)[ \t]*$/.exec(line.toString('latin1')) ?? [];
    if (name === undefined) throw new RangeError('Not a header');
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), earlier === undefined ? String(value) : `${earlier}, ${value}`);
  }
  return Object.fromEntries(headers);
}

export function hasLength({ headers }: Head): boolean {
  return isChunked(headers) || headers['content-length'] !== undefined;
}

function isChunked(headers: Head['headers']): boolean {
  return /\bchunked$/i.test(headers['transfer-encoding'] ?? '');
}

/** For a head that gives a length, or has no body. `onPiece` hears the body's own bytes. */
export function* readBody({ headers }: Head, onPiece?: (piece: Buffer) => void): Parser<void> {
  if (!isChunked(headers)) return void (yield { skip: Number(headers['content-length'] ?? 0), onPiece });
  for (;;) {
    const size = Number.parseInt((yield 'line').toString('latin1'), 16);
    if (size === 0) return void (yield* readHeaders());
    yield { skip: size, onPiece };
    yield 'line';
  }
}
