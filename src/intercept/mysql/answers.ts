import type { Parser } from '../calls/byte-stream.js';
import { EOF, ERR, OK, readCount, readOk, readPacket } from './packets.js';

const [MORE_RESULTS, CURSOR_EXISTS] = [0x08, 0x40];
const [LOCAL_FILE, MORE_LOGIN_DATA, CACHED_PASSWORD] = [0xfb, 0x01, 0x03];

/** How an answer is laid out. */
export type Layout = 'login' | 'packet' | 'results' | 'statement';

export interface Outcome {
  error?: number;
  rows?: number;
  status?: number;
  statementId?: number;
}

/** Reads the rest of an answer. With `hasEofs`, a list of columns ends in a packet of its own, as before MySQL 5.7. */
export function* readAnswer(layout: Layout, first: Buffer, hasEofs: boolean): Parser<Outcome> {
  if (first[0] === ERR) return { error: first.readUInt16LE(1) };
  if (layout === 'results') return yield* readResults(first, hasEofs);
  if (layout === 'login' && first[0] === MORE_LOGIN_DATA && first[1] === CACHED_PASSWORD) yield* readPacket();
  if (layout !== 'statement') return {};
  for (const count of [first.readUInt16LE(7), first.readUInt16LE(5)])
    yield* skipPackets(count + Number(count > 0 && hasEofs));
  return { statementId: first.readUInt32LE(1) };
}

function* readResults(first: Buffer, hasEofs: boolean): Parser<Outcome> {
  if (first[0] === LOCAL_FILE) throw new RangeError('The client is asked for a file');
  const outcome: Outcome = first[0] === OK ? readOk(first) : yield* readRows(readCount(first, 0)[0], hasEofs);
  if (!(Number(outcome.status) & MORE_RESULTS)) return outcome;
  const next = yield* readAnswer('results', (yield* readPacket()).payload, hasEofs);
  return { ...next, rows: (outcome.rows ?? 0) + (next.rows ?? 0) };
}

function* readRows(columns: number, hasEofs: boolean): Parser<Outcome> {
  yield* skipPackets(columns);
  const status = hasEofs ? (yield* readPacket()).payload.readUInt16LE(3) : 0;
  if (status & CURSOR_EXISTS) return { status };
  for (let rows = 0; ; rows++) {
    const { payload } = yield* readPacket();
    if (payload[0] === ERR) return { error: payload.readUInt16LE(1) };
    // A row can begin with this byte only if its first value has 16 MB or more.
    if (payload[0] === EOF && payload.length < 0xff_ffff)
      return { rows, status: hasEofs ? payload.readUInt16LE(3) : readOk(payload).status };
  }
}

function* skipPackets(count: number): Parser<void> {
  for (let left = count; left > 0; left--) yield* readPacket();
}
