import type { JsonObject } from '../json-text.js';

export const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

interface Annotated {
  /** What is not Avro's own, with `logicalType`. */
  readonly properties: JsonObject;
}

interface Described extends Annotated {
  /** A type's name and aliases are full names. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly doc: string | undefined;
}

export interface Field extends Described {
  readonly type: AvroType;
  /** `undefined` where it has none. */
  readonly default: unknown;
  readonly order: string;
}

export type RecordType = Described & { readonly kind: 'record'; readonly isError: boolean; readonly fields: Field[] };

export type NamedType =
  | RecordType
  | (Described & { readonly kind: 'enum'; readonly symbols: readonly string[]; readonly default: string | undefined })
  | (Described & { readonly kind: 'fixed'; readonly size: number });

/** A name that was used before its definition ended, as in a recursive type. */
export interface ForwardReference {
  readonly kind: 'forward';
  readonly name: string;
  target?: NamedType;
}

export type Definition =
  | NamedType
  | (Annotated & { readonly kind: (typeof PRIMITIVES)[number] })
  | (Annotated & { readonly kind: 'array' | 'map'; readonly element: AvroType })
  | { readonly kind: 'union'; readonly branches: readonly AvroType[] };

export type AvroType = Definition | ForwardReference;

export function definitionOf(type: AvroType): Definition {
  if (type.kind !== 'forward') return type;
  if (!type.target) throw new Error(`the type ${type.name} is not defined`);
  return type.target;
}

export const nameOf = (type: AvroType) => ('name' in type ? type.name : type.kind);
export const shortName = (name: string) => name.slice(name.lastIndexOf('.') + 1);
export const namespaceOf = (name: string) => name.slice(0, Math.max(0, name.lastIndexOf('.')));

export function fullName(name: string, namespace: string): string {
  const space = name.includes('.') ? namespaceOf(name) : namespace;
  return space ? `${space}.${shortName(name)}` : shortName(name);
}
