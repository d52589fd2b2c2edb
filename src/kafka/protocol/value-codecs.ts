import { MalformedError } from './error-codes.js';
import { MAX_STRING_BYTES, StringTooLongError } from './limits.js';
import type { Reader } from './reader.js';
import { type Records, type ScalarType, ZERO_UUID } from './tables.js';
import type { Writer } from './writer.js';

export interface ValueCodec<T = unknown> {
  read(reader: Reader): T;
  write(writer: Writer, value: T): void;
  zero(): T;
  /** Fills in what a nested struct left out. Absent where there is nothing to fill in. */
  complete?(value: T): T;
}

/** How a length is written, and whether -1 may stand for null. */
export interface Layout {
  readonly flexible: boolean;
  readonly nullable: boolean;
}

/** A string of so many characters fits, whichever they are. */
const ALWAYS_FITS = Math.floor(MAX_STRING_BYTES / 3);
const NO_BYTES = Buffer.alloc(0);

// One function each, since the engine cannot inline a method that is chosen by name.
const NUMBERS = {
  int8: number(
    (reader) => reader.int8(),
    (writer, value) => writer.int8(value),
  ),
  int16: number(
    (reader) => reader.int16(),
    (writer, value) => writer.int16(value),
  ),
  uint16: number(
    (reader) => reader.uint16(),
    (writer, value) => writer.uint16(value),
  ),
  int32: number(
    (reader) => reader.int32(),
    (writer, value) => writer.int32(value),
  ),
  int64: number(
    (reader) => reader.int64(),
    (writer, value) => writer.int64(value),
  ),
  float64: number(
    (reader) => reader.float64(),
    (writer, value) => writer.float64(value),
  ),
};

function number(read: ValueCodec<number>['read'], write: ValueCodec<number>['write']): ValueCodec<number> {
  return { read, write, zero: () => 0 };
}

const bool: ValueCodec<boolean> = {
  read: (reader) => reader.int8() !== 0,
  write: (writer, value) => writer.int8(value ? 1 : 0),
  zero: () => false,
};

const uuid: ValueCodec<string> = {
  read: (reader) => reader.text(16, 'base64url'),
  write: (writer, value) => writer.text(value, 16, 'base64url'),
  zero: () => ZERO_UUID,
};

interface Content<T> {
  lengthType: 'int16' | 'int32';
  lengthOf(value: T): number;
  read(reader: Reader, length: number): T;
  write(writer: Writer, value: T, length: number): void;
  zero(): T | null;
}

function lengthPrefixed<T>({ flexible, nullable }: Layout, content: Content<T>): ValueCodec<T | null> {
  const isShort = content.lengthType === 'int16';
  return {
    read(reader) {
      const length = flexible ? reader.unsignedVarint() - 1 : isShort ? reader.int16() : reader.int32();
      if (length >= 0) return content.read(reader, length);
      if (nullable) return null;
      throw new MalformedError('A field that cannot be null is null');
    },
    write(writer, value) {
      if (value === null && !nullable) throw new TypeError('A field that cannot be null at this version is null');
      const length = value === null ? -1 : content.lengthOf(value);
      if (flexible) writer.unsignedVarint(length + 1);
      else if (isShort) writer.int16(length);
      else writer.int32(length);
      if (value !== null) content.write(writer, value, length);
    },
    zero: content.zero,
  };
}

const text: Content<string> = {
  lengthType: 'int16',
  lengthOf(value) {
    const length = Buffer.byteLength(value);
    if (length > MAX_STRING_BYTES) throw new StringTooLongError(length);
    return length;
  },
  read(reader, length) {
    if (length > MAX_STRING_BYTES) throw new MalformedError(`A string of ${length} bytes is too long`);
    const value = reader.text(length);
    // Each byte that is not UTF-8 becomes three, and what was read must fit when it is stored or sent back.
    if (length > ALWAYS_FITS && Buffer.byteLength(value) > MAX_STRING_BYTES) {
      throw new MalformedError(`A string of ${length} bytes is too long once its bad UTF-8 is replaced`);
    }
    return value;
  },
  write: (writer, value, length) => writer.text(value, length),
  zero: () => '',
};

const bytes: Content<Buffer> = {
  lengthType: 'int32',
  lengthOf: (value) => value.length,
  read: (reader, length) => reader.bytes(length),
  write: (writer, value) => writer.bytes(value),
  zero: () => NO_BYTES,
};

const records: Content<Records> = {
  lengthType: 'int32',
  lengthOf: (pieces) => pieces.reduce((sum, piece) => sum + piece.length, 0),
  read: (reader, length) => (length === 0 ? [] : [reader.bytes(length)]),
  write(writer, pieces) {
    for (const piece of pieces) writer.bytes(piece);
  },
  zero: () => [],
};

export function scalarCodec(type: ScalarType, layout: Layout): ValueCodec {
  switch (type) {
    case 'bool':
      return bool;
    case 'uuid':
      return uuid;
    case 'string':
      return lengthPrefixed(layout, text);
    case 'bytes':
      return lengthPrefixed(layout, bytes);
    case 'records':
      return lengthPrefixed(layout, records);
    default:
      return NUMBERS[type];
  }
}

/** An error's message may quote a client's string, which can fill the field by itself. */
export function errorMessageCodec(layout: Layout): ValueCodec<string | null> {
  const codec = lengthPrefixed(layout, text);
  const clipped = (value: string) => (value.length > ALWAYS_FITS ? `${value.slice(0, ALWAYS_FITS - 1)}…` : value);
  return { ...codec, write: (writer, value) => codec.write(writer, value && clipped(value)) };
}

export function arrayCodec(element: ValueCodec, layout: Layout): ValueCodec<unknown[] | null> {
  const codec = lengthPrefixed<unknown[]>(layout, {
    lengthType: 'int32',
    lengthOf: (items) => items.length,
    read(reader, length) {
      reader.expectItems(length);
      const items = [];
      for (let index = 0; index < length; index++) items.push(element.read(reader));
      return items;
    },
    write(writer, items) {
      for (const item of items) element.write(writer, item);
    },
    zero: () => [],
  });
  const { complete } = element;
  return complete ? { ...codec, complete: (items) => items?.map(complete) ?? null } : codec;
}

/** A struct has no length, so a marker says whether it is there. Tagged fields spell null differently. */
export function nullableStructCodec(struct: ValueCodec, tagged: boolean): ValueCodec {
  const absent = tagged ? 0 : -1;
  return {
    read: (reader) => (reader.int8() <= absent ? null : struct.read(reader)),
    write(writer, value) {
      writer.int8(value === null ? absent : 1);
      if (value !== null) struct.write(writer, value);
    },
    zero: struct.zero,
    complete: (value) => (value === null ? null : struct.complete?.(value)),
  };
}
