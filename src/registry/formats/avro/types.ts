import type { Schema, Type, types } from 'avsc';
import { lazily } from '../../../base/lazily.js';
import { isJsonObject, type JsonObject } from '../json-text.js';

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

/** The fields of each record that have a default, of whatever value. */
const defaulted = new WeakMap<Type, Set<unknown>>();

export function hasDefault(record: types.RecordType, field: types.Field): boolean {
  return field.defaultValue() !== undefined || defaulted.get(record)?.has(field.name) === true;
}

/** The type of the last of `texts`, which may use the names of those before it. */
export function avroType(texts: readonly string[], checksDefaults: boolean): Type {
  try {
    return build(texts, () => true).type;
  } catch (error) {
    if (checksDefaults) throw error;
  }
  // Confluent's registry lets a default of the wrong type pass, unless it is asked to normalize.
  const bare = build(texts, () => false);
  const fits = (record: string, field: JsonObject) => {
    try {
      const { type } = (bare.named[record] as types.RecordType).field(String(field.name));
      // A union's default is of its first branch.
      ((type as types.UnwrappedUnionType).types?.[0] ?? type).fromString(JSON.stringify(field.default));
      return true;
    } catch {
      return false;
    }
  };
  try {
    return build(texts, fits).type;
  } catch {
    return bare.type;
  }
}

function build(texts: readonly string[], keepsDefault: (record: string, field: JsonObject) => boolean) {
  const named: Record<string, Type> = Object.assign(Object.create(null), { long: long() });
  const defaults = new Map<string, Set<unknown>>();

  function typeHook(schema: unknown, options: { namespace?: string }): Type | undefined {
    const { namespace } = options;
    // avsc would wrap these itself, if it knew that our long is a number.
    if (Array.isArray(schema) && schema.filter((branch) => NUMBERS.includes(branch?.type ?? branch)).length > 1) {
      return new (avsc().types.WrappedUnionType)(schema, options);
    }
    if (!isJsonObject(schema)) return undefined;
    const known = typeof schema.type === 'string' && (named[schema.type] ?? named[`${namespace}.${schema.type}`]);
    if (known) return known;
    if (!Array.isArray(schema.fields)) return undefined;
    const space = String(schema.name).includes('.') ? '' : (schema.namespace ?? namespace);
    const name = space ? `${space}.${schema.name}` : String(schema.name);
    const fields = schema.fields.filter((field) => isJsonObject(field) && 'default' in field);
    defaults.set(name, new Set(fields.map((field) => field.name)));
    for (const field of fields) if (!keepsDefault(name, field)) delete field.default;
    return undefined;
  }

  const all = texts.map((text) =>
    avsc().Type.forSchema(JSON.parse(text) as Schema, { registry: named, noAnonymousTypes: true, typeHook }),
  );
  for (const [name, fields] of defaults) if (named[name]) defaulted.set(named[name], fields);
  return { type: all.at(-1) as Type, named };
}
