import { isJsonObject, type JsonObject } from '../json-text.js';
import type { Documents } from './documents.js';
import { javaPattern } from './java-pattern.js';
import { Keywords, mapOf } from './keywords.js';
import { COMBINERS, ofBoolean, ofType, type Shape } from './shape.js';

/** The keywords of each type. Any of them implies its type, beside those that are named. */
const KEYWORDS: Record<string, string[]> = {
  array: ['items', 'additionalItems', 'minItems', 'maxItems', 'uniqueItems', 'contains'],
  object: [
    'properties',
    'required',
    'minProperties',
    'maxProperties',
    'dependencies',
    'patternProperties',
    'additionalProperties',
    'propertyNames',
  ],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['minLength', 'maxLength', 'pattern', 'format'],
  if: ['if', 'then', 'else'],
};
const SINCE_DRAFT: Record<string, number> = {
  const: 6,
  contains: 6,
  propertyNames: 6,
  if: 7,
  else: 7,
  readOnly: 7,
  writeOnly: 7,
};

/** Reads drafts 4, 6 and 7 as Confluent does, which is with everit's loader. */
export function loadOlderDraft(root: unknown, documents: Documents, draft: number): Shape {
  const targets = new Map<unknown, Shape | undefined>();
  const has = (schema: Keywords, key: string) =>
    schema.has(key) && draft >= (SINCE_DRAFT[key === 'then' ? 'if' : key] ?? 0);
  const child = (holder: Keywords, key: string) =>
    has(holder, key) ? load(holder.json[key], `${holder.path}/${key}`) : undefined;
  const children = (holder: Keywords, key: string) =>
    holder.list(key)?.map((one, index) => load(one, `${holder.path}/${key}/${index}`));
  const rest = (holder: Keywords, key: string) =>
    typeof holder.json[key] === 'boolean' ? holder.json[key] && undefined : child(holder, key);

  function load(json: unknown, path: string): Shape {
    if (typeof json === 'boolean') return ofBoolean(json);
    const schema = new Keywords(json, path);
    schema.uri(draft === 4 ? 'id' : '$id');
    for (const key of ['title', 'description']) schema.string(key);
    for (const key of ['readOnly', 'writeOnly']) if (has(schema, key)) schema.boolean(key);
    if (schema.has('$ref')) return reference(schema);
    const parts = partsOf(schema);
    const whole = parts.length > 1 ? { kind: 'allOf', parts } : (parts[0] ?? { kind: 'anything' });
    return { ...whole, hasDefault: schema.has('default'), extras: extrasOf(schema.json), notes: schema.json };
  }

  function reference(schema: Keywords): Shape {
    const uri = String(schema.uri('$ref'));
    const json = documents.follow(schema.json, false);
    if (!targets.has(json)) targets.set(json, undefined).set(json, load(json, uri));
    return { kind: '$ref', notes: { uri }, target: () => targets.get(json) as Shape };
  }

  function partsOf(schema: Keywords): Shape[] {
    const parts: Shape[] = [];
    if (schema.has('enum')) parts.push({ kind: 'enum', values: schema.list('enum') });
    for (const kind of COMBINERS) if (schema.has(kind)) parts.push({ kind, parts: children(schema, kind) });
    if (schema.has('not')) parts.push({ kind: 'not', parts: [child(schema, 'not') as Shape] });
    if (has(schema, 'const')) parts.push({ kind: 'const', values: [schema.json.const] });
    const named = schema.types().map((type) => typed(schema, ofType(type)));
    parts.push(...(Array.isArray(schema.json.type) ? [{ kind: 'anyOf', parts: named }] : named));
    for (const [kind, keys] of Object.entries(KEYWORDS)) {
      const isImplied = !named.some((one) => one.kind === kind) && keys.some((key) => has(schema, key));
      if (isImplied) parts.push(typed(schema, { kind }));
    }
    return parts;
  }

  function typed(schema: Keywords, bare: Shape): Shape {
    const counts = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, schema.integer(key)]));
    switch (bare.kind) {
      case 'string':
        schema.string('format');
        return { ...bare, limits: { ...counts('minLength', 'maxLength'), pattern: schema.pattern() } };
      case 'number':
        return { ...bare, limits: numberLimits(schema) };
      case 'array':
        return {
          ...array(schema),
          limits: { ...counts('minItems', 'maxItems'), uniqueItems: schema.boolean('uniqueItems') },
        };
      case 'object':
        return { ...object(schema), limits: counts('minProperties', 'maxProperties') };
      case 'if':
        for (const key of KEYWORDS.if ?? []) child(schema, key);
    }
    return bare;
  }

  function numberLimits(schema: Keywords): JsonObject {
    if (schema.json.multipleOf === 0) throw new Error(`${schema.path}/multipleOf must not be 0`);
    // Draft 4's exclusive bounds are flags, which Confluent does not compare.
    const isFlag = (key: string) => draft === 4 && key.startsWith('exclusive');
    for (const key of KEYWORDS.number ?? []) if (isFlag(key)) schema.boolean(key);
    return Object.fromEntries(
      (KEYWORDS.number ?? []).filter((key) => !isFlag(key)).map((key) => [key, schema.number(key)]),
    );
  }

  function array(schema: Keywords): Shape {
    child(schema, 'contains');
    const additional = rest(schema, 'additionalItems');
    if (Array.isArray(schema.json.items)) return { kind: 'array', tuple: children(schema, 'items'), rest: additional };
    if (draft === 4) schema.names('items');
    const items = child(schema, 'items');
    return { kind: 'array', items, rest: items ? additional || undefined : additional };
  }

  function object(schema: Keywords): Shape {
    child(schema, 'propertyNames');
    const [properties, patterns, dependencies] = ['properties', 'patternProperties', 'dependencies'].map((key) =>
      schema.names(key),
    ) as [Keywords, Keywords, Keywords];
    const shapes = (names: Keywords, keeps: (name: string, value: unknown) => unknown) => {
      const kept = Object.entries(names.json).filter(([name, value]) => keeps(name, value));
      return new Map(kept.map(([name, value]) => [name, load(value, `${names.path}/${name}`)]));
    };
    const lists = mapOf(
      dependencies,
      (name) => (Array.isArray(dependencies.json[name]) && dependencies.strings(name)) || [],
    );
    return {
      kind: 'object',
      properties: shapes(properties, (name, value) => name !== (draft === 4 ? 'id' : '$id') || isJsonObject(value)),
      patternProperties: shapes(patterns, javaPattern),
      required: schema.strings('required'),
      dependentRequired: new Map([...lists].filter(([, names]) => names.length > 0)),
      dependentSchemas: shapes(dependencies, (_, value) => !Array.isArray(value)),
      rest: rest(schema, 'additionalProperties'),
    };
  }

  if (isJsonObject(root)) new Keywords(root, '#').string('$schema');
  return load(root, '#');
}

function extrasOf({ minContains, maxContains, 'connect.type': connectType }: JsonObject): JsonObject {
  return { minContains, maxContains, 'connect.type': connectType };
}
