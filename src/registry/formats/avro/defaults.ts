import { isJsonObject, Numeral, writeJson } from '../json-text.js';
import { type AvroType, definitionOf, nameOf } from './model.js';

const NOT_FINITE = /^(NaN|-?Infinity)$/;

const digitsOf = (value: unknown) =>
  value instanceof Numeral ? value.text : typeof value === 'number' ? String(value) : undefined;

export function isWhole(value: unknown, bits: number): boolean {
  const digits = digitsOf(value) ?? '';
  return /^-?\d+$/.test(digits) && BigInt.asIntN(bits, BigInt(digits)) === BigInt(digits);
}

/** Java holds a number with a point or an exponent as a double, so `1.0` is `1.00`, and is not `1`. */
export function asDouble(number: string): string {
  const value = String(Number(number));
  return /^-?\d+$/.test(value) ? `${value}.0` : NOT_FINITE.test(value) ? number : value;
}

/** The default of a float or a double may be a number in quotes, such as "NaN". */
export function unquoted({ kind }: AvroType, value: unknown): unknown {
  if ((kind !== 'float' && kind !== 'double') || typeof value !== 'string') return value;
  const [, number] = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[fd]?$/i.exec(value.trim()) ?? [];
  if (number) return new Numeral(asDouble(number));
  return NOT_FINITE.test(value.replace(/^\+/, '')) ? Number(value) : value;
}

/**
 * Whether Java's parser takes `value` as a default: of any branch of a union, and any text for an enum or a fixed.
 * Where `isExact`, whether it can be written as well.
 */
export function isDefaultOf(type: AvroType, value: unknown, isExact = false): boolean {
  const fits = (inner: AvroType, one: unknown) => isDefaultOf(inner, one, isExact);
  switch (type.kind) {
    case 'null':
      return value === null;
    case 'boolean':
      return typeof value === 'boolean';
    case 'int':
    case 'long':
      return isWhole(value, type.kind === 'int' ? 32 : 64);
    case 'float':
    case 'double':
      return digitsOf(value) !== undefined;
    case 'string':
    case 'bytes':
      return typeof value === 'string';
    case 'enum':
      return typeof value === 'string' && (!isExact || type.symbols.includes(value));
    case 'fixed':
      return typeof value === 'string' && (!isExact || value.length === type.size);
    case 'array':
      return Array.isArray(value) && value.every((one) => fits(type.element, one));
    case 'map':
      return isJsonObject(value) && Object.values(value).every((one) => fits(type.element, one));
    case 'union':
      return type.branches.slice(0, isExact ? 1 : undefined).some((branch) => fits(branch, value));
    case 'record':
      return (
        isJsonObject(value) &&
        type.fields.every((one) => fits(one.type, Object.hasOwn(value, one.name) ? value[one.name] : one.default))
      );
    case 'forward':
      // Java takes a name that it has not met yet for a record.
      return type.target ? fits(type.target, value) : isJsonObject(value);
  }
}

/** Normalizing reads a default as its union's first branch, and drops text or a number that is of another. */
export function normalDefault(type: AvroType, value: unknown): unknown {
  const first = definitionOf((type.kind === 'union' && type.branches[0]) || type);
  const inner = (innerType: AvroType | undefined, one: unknown) => {
    const normal = innerType && normalDefault(innerType, one);
    if (normal === undefined)
      throw new Error(`the default ${writeJson(value)} cannot be normalized as ${nameOf(first)}`);
    return normal;
  };
  if (Array.isArray(value)) return value.map((one) => inner(first.kind === 'array' ? first.element : undefined, one));
  if (isJsonObject(value) && (first.kind === 'map' || first.kind === 'record')) {
    const typeOf = (key: string) =>
      'element' in first ? first.element : first.fields.find(({ name }) => name === key)?.type;
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, inner(typeOf(key), one)]));
  }
  const digits = digitsOf(value);
  if (digits === undefined && typeof value !== 'string') return value;
  if (digits && !NOT_FINITE.test(digits) && (first.kind === 'float' || first.kind === 'double'))
    return new Numeral(asDouble(digits));
  return isDefaultOf(first, value) || (first.kind === 'int' && isWhole(value, 64)) ? value : undefined;
}
