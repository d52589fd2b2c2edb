import type { Parser } from '../calls/byte-stream.js';

/** A payload of this size goes on in the next packet. */
const FULL_BYTES = 0xff_ffff;

export const [OK, EOF, ERR] = [0x00, 0xfe, 0xff];
export const COMMANDS = { quit: 0x01, query: 0x03, changeUser: 0x11, prepare: 0x16, execute: 0x17 } as const;

export interface Packet {
  readonly sequence: number;
  readonly payload: Buffer;
}

export function* readPacket(): Parser<Packet> {
  const pieces: Buffer[] = [];
  for (;;) {
    const head = yield { read: 4 };
    const length = head.readUIntLE(0, 3);
    pieces.push(yield { read: length });
    if (length < FULL_BYTES) return { sequence: head.readUInt8(3), payload: Buffer.concat(pieces) };
  }
}

export function encodePacket(sequence: number, payload: Buffer): Buffer {
  const head = Buffer.alloc(4, sequence);
  head.writeUIntLE(payload.length, 0, 3);
  return Buffer.concat([head, payload]);
}

/** A number that gives its own length, and where what follows it begins. */
export function readCount(payload: Buffer, at: number): [count: number, next: number] {
  const first = payload.readUInt8(at);
  const length = { 252: 2, 253: 3, 254: 8 }[first];
  return length ? [payload.readUIntLE(at + 1, Math.min(length, 6)), at + 1 + length] : [first, at + 1];
}

/** The number of rows that changed, and the server's status. */
export function readOk(payload: Buffer): { rows: number; status: number } {
  const [rows, next] = readCount(payload, 1);
  return { rows, status: payload.readUInt16LE(readCount(payload, next)[1]) };
}
