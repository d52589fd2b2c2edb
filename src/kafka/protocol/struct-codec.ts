import { compileStruct, type Field, type Struct } from './compile-struct.js';
import type { Reader } from './reader.js';
import { type FieldTable, inRange, isFlexible, type MessageTable } from './tables.js';
import { arrayCodec, errorMessageCodec, nullableStructCodec, scalarCodec, type ValueCodec } from './value-codecs.js';
import { Writer } from './writer.js';

export type StructCodec = Required<ValueCodec<Struct>>;

const built = new Map<MessageTable, StructCodec[]>();

/** The codec of one version of a message, built on first use. */
export function messageCodec(table: MessageTable, version: number): StructCodec {
  const known = built.get(table)?.[version];
  if (known) return known;
  if (!inRange(version, table.versions)) {
    throw new RangeError(`Version ${version} is outside this message's ${table.versions.join(' to ')}`);
  }
  const byVersion = built.get(table) ?? [];
  built.set(table, byVersion);
  byVersion[version] = structCodec(table.fields, version, isFlexible(table, version));
  return byVersion[version];
}

function buildField(table: FieldTable, version: number, flexibleMessage: boolean): Field {
  const flexible = flexibleMessage && !table.neverFlexible;
  const nullable = inRange(version, table.nullable);
  const element: ValueCodec =
    table.type === 'struct'
      ? structCodec(table.fields ?? [], version, flexible)
      : scalarCodec(table.type, { flexible, nullable: nullable && !table.array });
  let codec = element;
  if (table.array) codec = arrayCodec(element, { flexible, nullable });
  else if (table.type === 'string' && /errorMessage$/i.test(table.name))
    codec = errorMessageCodec({ flexible, nullable });
  else if (table.type === 'struct' && nullable) codec = nullableStructCodec(element, table.tag !== undefined);
  const isObject = table.array || table.type === 'struct' || table.type === 'records';
  return {
    name: table.name,
    codec,
    tag: table.tag,
    present: inRange(version, table.versions) && (flexibleMessage || table.tag === undefined),
    constant: table.default !== undefined || isObject ? table.default : codec.zero(),
  };
}

function fallback({ constant, codec }: Field): unknown {
  return constant === undefined ? codec.zero() : constant;
}

function structCodec(tables: readonly FieldTable[], version: number, flexible: boolean): StructCodec {
  const fields = tables.map((table) => buildField(table, version, flexible));
  const { read, write, complete } = compileStruct(fields);
  const zero = () => complete({});
  if (!flexible) return { read, write, zero, complete };
  const tagged = fields
    .filter((field) => field.present && field.tag !== undefined)
    .sort((a, b) => Number(a.tag) - Number(b.tag));
  return {
    read(reader) {
      const struct = read(reader);
      readTagged(reader, tagged, struct);
      return struct;
    },
    write(writer, struct) {
      write(writer, struct);
      writeTagged(writer, tagged, struct);
    },
    zero,
    complete,
  };
}

function readTagged(reader: Reader, known: readonly Field[], struct: Struct): void {
  for (let count = reader.unsignedVarint(); count > 0; count--) {
    const tag = reader.unsignedVarint();
    const content = reader.section(reader.unsignedVarint());
    const field = known.find((candidate) => candidate.tag === tag);
    if (field) struct[field.name] = field.codec.read(content);
  }
}

/** Takes a field's complete value, and its default. */
function isDefault(value: unknown, initial: unknown): boolean {
  if (typeof value !== 'object' || value === null || initial === null) return Object.is(value, initial);
  // By default a list is empty, and so are bytes.
  if (Array.isArray(value) || Buffer.isBuffer(value)) return value.length === 0;
  for (const key in value) if (!isDefault((value as Struct)[key], (initial as Struct)[key])) return false;
  return true;
}

function isSet(field: Field, value: unknown): boolean {
  const { complete } = field.codec;
  return value !== undefined && !isDefault(complete ? complete(value) : value, fallback(field));
}

function writeTagged(writer: Writer, known: readonly Field[], struct: Struct): void {
  const set = known.length === 0 ? known : known.filter((field) => isSet(field, struct[field.name]));
  writer.unsignedVarint(set.length);
  for (const { name, codec, tag } of set) {
    const content = new Writer();
    codec.write(content, struct[name]);
    writer.unsignedVarint(Number(tag));
    writer.unsignedVarint(content.length);
    writer.bytes(content.toBuffer());
  }
}
