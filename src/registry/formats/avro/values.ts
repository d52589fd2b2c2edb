import { inspect, types } from 'node:util';
import type { Schema, Type } from 'avsc';
import { lazily } from '../../../base/lazily.js';
import { writeJson } from '../json-text.js';
import { isDefaultOf } from './defaults.js';
import { type AvroType, definitionOf, type Field } from './model.js';

const avsc = lazily((): typeof import('avsc') => require('avsc'));

const NUMBERS = ['int', 'long', 'float', 'double'];

/** A number where that is exact, and else a bigint. */
const long = lazily(() =>
  avsc().types.LongType.__with({
    fromBuffer: (bytes: Buffer) => narrow(bytes.readBigInt64LE()),
    toBuffer(value: number | bigint) {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(BigInt(value));
      return bytes;
    },
    // The largest long rounds up as JSON is parsed.
    fromJSON: (value: unknown) =>
      Number.isInteger(value) ? narrow(value === 2 ** 63 ? 2n ** 63n - 1n : BigInt(value as number)) : value,
    toJSON: Number,
    isValid: (value: unknown) =>
      Number.isSafeInteger(value) || (typeof value === 'bigint' && BigInt.asIntN(64, value) === value),
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  }),
);

function narrow(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** What avsc needs to write and read values of a type. */
export function valueType(root: AvroType): Type {
  try {
    return build(root, true);
  } catch {
    // avsc refuses a few defaults that Java takes, such as one of a record within itself.
    return build(root, false);
  }
}

function build(root: AvroType, hasDefaults: boolean): Type {
  const known = new Set<string>();

  function field({ name, type, default: value }: Field) {
    const exact = typeof value === 'number' || value === undefined ? value : JSON.parse(writeJson(value));
    return { name, type: schemaOf(type), default: hasDefaults && isDefaultOf(type, value, true) ? exact : undefined };
  }

  function schemaOf(given: AvroType): unknown {
    const type = definitionOf(given);
    if (type.kind === 'union') return type.branches.map(schemaOf);
    if ('element' in type)
      return { type: type.kind, [type.kind === 'map' ? 'values' : 'items']: schemaOf(type.element) };
    if (!('name' in type)) return type.kind;
    // The dot keeps a name that has no namespace out of the enclosing one.
    const name = `.${type.name}`;
    if (known.has(name)) return name;
    known.add(name);
    if (type.kind === 'record') return { type: 'record', name, fields: type.fields.map(field) };
    return { type: type.kind, name, ...(type.kind === 'enum' ? { symbols: type.symbols } : { size: type.size }) };
  }

  const registry = Object.assign(Object.create(null), { long: long() });
  return avsc().Type.forSchema(schemaOf(root) as Schema, { registry, typeHook: wrapNumbers });
}

/** avsc would wrap a union of numbers itself, if it knew that our long is one. */
function wrapNumbers(schema: unknown, options: object): Type | undefined {
  const isAmbiguous = Array.isArray(schema) && schema.filter((branch) => NUMBERS.includes(branch)).length > 1;
  return isAmbiguous ? new (avsc().types.WrappedUnionType)(schema, options) : undefined;
}

export function encode(type: Type, value: unknown): Buffer {
  type.isValid(value, {
    noUndeclaredFields: true,
    errorHook(path, found, wanted) {
      const expected = wanted.toString().slice(0, 200);
      const declared = (wanted as { fields?: { name: string }[] }).fields?.map(({ name }) => name);
      const what = declared ? `a record with only the fields ${declared.join(', ')}` : expected;
      throw new Error(`${path.join('.') || 'the value'} must be ${what}, but is ${inspect(found)}`);
    },
  });
  // Confluent's serializers write a value that is nothing but bytes without its length.
  return type.typeName === 'bytes' ? (value as Buffer) : type.toBuffer(value);
}

export function decode(type: Type, bytes: Buffer): unknown {
  return type.typeName === 'bytes' ? bytes : plain(type.fromBuffer(bytes));
}

/** avsc makes a class of each record. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null || types.isUint8Array(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, plain(field)]));
}
