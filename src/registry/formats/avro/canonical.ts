import { type JsonObject, sortKeys } from '../json-text.js';
import { normalDefault } from './defaults.js';
import { type AvroType, definitionOf, type Field, namespaceOf, PRIMITIVES, shortName } from './model.js';

const KEYWORDS = [...PRIMITIVES, 'record', 'enum', 'array', 'map', 'union', 'fixed'];

export interface Style {
  /** Types to name, and not define. */
  readonly referenced?: readonly string[];
  /** Drops what does not tell two schemas apart, such as the order of properties. */
  readonly identifies?: boolean;
  readonly normalizes?: boolean;
}

/** A type as Java writes it: defined where it is first used, with relative names and Avro's keys in a fixed order. */
export function canonicalAvro(root: AvroType, { referenced, identifies, normalizes }: Style): unknown {
  const known = new Set(referenced);
  const sorts = identifies || normalizes;
  const ordered = <T>(json: T) => (sorts ? (sortKeys(json) as T) : json);
  const listed = (names: readonly string[]) => (names.length === 0 ? undefined : sorts ? names.toSorted() : names);

  function propertiesOf({ properties }: { properties: JsonObject }): JsonObject {
    if (!normalizes || typeof properties.logicalType !== 'string') return ordered(properties);
    return { logicalType: properties.logicalType, ...ordered(properties) };
  }

  function field(one: Field, namespace: string): JsonObject {
    const value = normalizes ? normalDefault(one.type, one.default) : one.default;
    return {
      name: one.name,
      type: write(one.type, namespace),
      doc: one.doc,
      default: typeof value === 'number' && !Number.isFinite(value) ? String(value) : ordered(value),
      order: one.order === 'ascending' ? undefined : one.order,
      aliases: listed(one.aliases),
      ...ordered(one.properties),
    };
  }

  function write(given: AvroType, outer: string): unknown {
    const type = definitionOf(given);
    if (type.kind === 'union') return type.branches.map((branch) => write(branch, outer));
    const properties = propertiesOf(type);
    if ('element' in type) {
      return { type: type.kind, [type.kind === 'map' ? 'values' : 'items']: write(type.element, outer), ...properties };
    }
    if (!('name' in type)) return Object.keys(properties).length > 0 ? { type: type.kind, ...properties } : type.kind;
    if (known.has(type.name)) return relativeName(type.name, outer);
    known.add(type.name);
    const namespace = namespaceOf(type.name);
    return {
      type: type.kind === 'record' && type.isError && !sorts ? 'error' : type.kind,
      name: shortName(type.name),
      namespace: namespace === outer ? undefined : namespace,
      doc: normalizes ? type.doc || undefined : type.doc,
      ...(type.kind === 'record' && { fields: type.fields.map((one) => field(one, namespace)) }),
      ...(type.kind === 'enum' && { symbols: type.symbols, default: type.default }),
      ...(type.kind === 'fixed' && { size: type.size }),
      ...properties,
      aliases: listed(type.aliases)?.map((alias) => relativeName(alias, namespace)),
    };
  }

  return write(root, '');
}

function relativeName(name: string, namespace: string): string {
  return namespaceOf(name) === namespace && !KEYWORDS.includes(shortName(name)) ? shortName(name) : name;
}
