import type { Parser } from '../calls/byte-stream.js';

/** A value of RESP2 or RESP3. A map is a list of its keys and values. */
export type Reply = Buffer | number | null | ReplyError | Reply[];

export class ReplyError extends Error {}

const LISTS: Readonly<Record<string, number>> = { '*': 1, '~': 1, '>': 1, '%': 2, '|': 2 };

/** `isPush` tells what RESP3 sends unasked. */
export function* readReply(): Parser<{ reply: Reply; isPush: boolean }> {
  const line = yield 'line';
  return { reply: yield* readRest(line), isPush: line[0] === 0x3e };
}

function* readRest(line: Buffer): Parser<Reply> {
  const [type, rest] = [line.toString('latin1', 0, 1), line.subarray(1)];
  if (type === '-') return new ReplyError(rest.toString());
  if (type === ':') return Number(rest.toString());
  if (type === '_') return null;
  if (type !== '' && '+,(#'.includes(type)) return rest;
  const size = /^-?\d+$/.test(rest.toString()) ? Number(rest.toString()) : undefined;
  const width = LISTS[type];
  if (size === undefined || !(width || '$=!'.includes(type))) throw new RangeError('Not a reply of Redis');
  if (size < 0) return null;
  if (!width) {
    const bytes = (yield { read: size + 2 }).subarray(0, size);
    return type === '!' ? new ReplyError(bytes.toString()) : bytes;
  }
  const items: Reply[] = [];
  while (items.length < size * width) items.push(yield* readRest(yield 'line'));
  // An attribute only comments on the value that follows it.
  return type === '|' ? yield* readRest(yield 'line') : items;
}

export function* readCommand(): Parser<Buffer[]> {
  const { reply } = yield* readReply();
  if (Array.isArray(reply) && reply.length > 0 && reply.every((word) => Buffer.isBuffer(word))) return reply;
  throw new RangeError('Not a command of Redis');
}

export function encodeCommand(words: readonly (Buffer | string | number)[]): Buffer {
  const parts = words.map((word) => (Buffer.isBuffer(word) ? word : Buffer.from(String(word))));
  const framed = parts.flatMap((part) => [Buffer.from(`$${part.length}\r\n`), part, Buffer.from('\r\n')]);
  return Buffer.concat([Buffer.from(`*${parts.length}\r\n`), ...framed]);
}
