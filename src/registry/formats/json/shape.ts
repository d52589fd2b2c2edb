import { fingerprint, type JsonObject } from '../json-text.js';

export const COMBINERS = ['allOf', 'anyOf', 'oneOf'];
export const TYPES = ['string', 'integer', 'number', 'boolean', 'null', 'array', 'object'];

/**
 * A schema as one kind of constraint, which is how Confluent compares them. One that makes several, such as a `type`
 * with an `enum`, is an `allOf` of those.
 */
export interface Shape {
  /** A type other than `integer`, a combiner, `enum`, `const`, `not`, `if`, `$ref`, `anything` or `nothing`. */
  readonly kind: string;
  readonly isInteger?: boolean;
  /** Keywords that hold no schema, such as `maximum` and `pattern`. */
  readonly limits?: JsonObject;
  /** Keywords outside Confluent's model, of which it compares a few: `unevaluatedItems`, `maxContains`, `connect.type`. */
  readonly extras?: JsonObject;
  readonly hasDefault?: boolean;
  /** What is not compared, but tells two schemas in a combiner apart. */
  readonly notes?: JsonObject;
  /** Of an `enum` or a `const`. */
  readonly values?: readonly unknown[];
  /** Of a combiner, or the one of a `not`. */
  readonly parts?: readonly Shape[];
  /** Whether a combiner stands for several keywords or types, and was not written. */
  readonly isImplied?: boolean;
  readonly target?: () => Shape;

  readonly properties?: ReadonlyMap<string, Shape>;
  readonly patternProperties?: ReadonlyMap<string, Shape>;
  readonly required?: readonly string[];
  readonly dependentRequired?: ReadonlyMap<string, readonly string[]>;
  readonly dependentSchemas?: ReadonlyMap<string, Shape>;
  readonly items?: Shape;
  readonly tuple?: readonly Shape[];
  /** The additional properties or items. `undefined` lets anything in. */
  readonly rest?: Shape | false;
}

export const isCombined = ({ kind }: Shape) => COMBINERS.includes(kind);
export const ofType = (type: string): Shape =>
  type === 'integer' ? { kind: 'number', isInteger: true } : { kind: type };
export const ofBoolean = (allows: boolean): Shape => ({ kind: allows ? 'anything' : 'nothing', notes: { allows } });

/** A combiner's parts, each once. */
export function distinctParts({ parts = [] }: Shape): Shape[] {
  const spelt = (_: string, value: unknown) => (value instanceof Map ? Object.fromEntries(value) : value);
  return [...new Map(parts.map((part) => [fingerprint(JSON.parse(JSON.stringify(part, spelt))), part])).values()];
}
