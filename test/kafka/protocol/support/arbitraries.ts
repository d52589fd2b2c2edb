import fc from 'fast-check';
import { API_TABLES } from '../../../../src/kafka/protocol/generated/api-tables.js';
import { DATA_TABLES } from '../../../../src/kafka/protocol/generated/data-tables.js';
import { messageCodec } from '../../../../src/kafka/protocol/struct-codec.js';
import { inRange } from '../../../../src/kafka/protocol/tables.js';
import { Writer } from '../../../../src/kafka/protocol/writer.js';

export const SEED = 20_260_101;

export const bytes = (maxLength = 12) => fc.uint8Array({ maxLength }).map((array) => Buffer.from(array));
export const text = fc.string({ unit: fc.constantFrom(...'abz09 .é€😀\0'), maxLength: 6 });
const signed = (bits) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
// Long enough to need a second length byte, and to be shared rather than copied.
const anyBytes = fc.oneof({ weight: 9, arbitrary: bytes() }, fc.constant(Buffer.alloc(1100, 7)));

const SCALARS = {
  bool: fc.boolean(),
  int8: signed(8),
  int16: signed(16),
  uint16: fc.nat(0xffff),
  int32: signed(32),
  int64: fc.maxSafeInteger(),
  float64: fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
  uuid: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((array) => Buffer.from(array).toString('base64url')),
  string: text,
  bytes: anyBytes,
  records: anyBytes.map((piece) => (piece.length > 0 ? [piece] : [])),
};

function field(table, version) {
  const element = table.type === 'struct' ? struct(table.fields, version) : SCALARS[table.type];
  const value = table.array ? fc.array(element, { maxLength: 2 }) : element;
  return inRange(version, table.nullable) ? fc.option(value, { freq: 4 }) : value;
}

/** Tagged fields are sometimes left out, since that is how they are mostly sent. */
function struct(fields, version) {
  const present = fields.filter(({ versions }) => inRange(version, versions));
  return fc.record(Object.fromEntries(present.map((table) => [table.name, field(table, version)])), {
    requiredKeys: present.filter(({ tag }) => tag === undefined).map(({ name }) => name),
    noNullPrototype: true,
  });
}

export const draftOf = (table, version) => struct(table.fields, version);

export function versionsOf({ versions: [first, last] }) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Every request, response and data message, under the name of its schema. */
export const MESSAGES = [
  ...Object.entries(API_TABLES).flatMap(([api, { request, response }]) => [
    { name: `${api}Request`, table: request },
    { name: `${api}Response`, table: response },
  ]),
  ...Object.entries(DATA_TABLES).map(([name, table]) => ({ name, table })),
];

export function encode(table, version, draft) {
  const writer = new Writer();
  messageCodec(table, version).write(writer, draft);
  return writer.toBuffer();
}
