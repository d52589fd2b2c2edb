import type { JsonObject } from '../json-text.js';
import type { Documents } from './documents.js';
import { javaPattern } from './java-pattern.js';
import { Keywords, mapOf } from './keywords.js';
import { COMBINERS, ofBoolean, ofType, type Shape } from './shape.js';

const MERGEABLE = ['array', 'number', 'object', 'string'];
/** Keywords that make no shape of their own. */
const PASSIVE =
  /^(\$(id|anchor|dynamicRef|dynamicAnchor|defs|schema|vocabulary)|title|description|deprecated|default|then|else|m(in|ax)Contains|properties|patternProperties|unevaluated(Items|Properties))$/;
const NO_CONSTRAINT: Shape = { kind: 'allOf', parts: [], isImplied: true };

/** Reads drafts 2019-09 and 2020-12 as Confluent does: each keyword is a shape, and those of a schema are joined in turn. */
export function loadNewerDraft(root: unknown, documents: Documents): Shape {
  const loaded = new Map<unknown, Shape>();
  const referred = new Map<unknown, string>();
  const child = (holder: Keywords, key: string) => load(holder.json[key], `${holder.path}/${key}`);
  const children = (holder: Keywords, key: string) =>
    (holder.list(key) ?? []).map((one, index) => load(one, `${holder.path}/${key}/${index}`));
  const named = (holder: Keywords, key: string) => {
    const names = holder.names(key);
    return mapOf(names, (name) => child(names, name));
  };

  function load(json: unknown, path: string): Shape {
    const shape = loaded.get(json) ?? (typeof json === 'boolean' ? ofBoolean(json) : whole(new Keywords(json, path)));
    loaded.set(json, shape);
    return shape;
  }

  function whole(schema: Keywords): Shape {
    const notes = {
      title: schema.string('title'),
      description: schema.string('description'),
      default: schema.json.default,
    };
    schema.boolean('deprecated');
    schema.uri('$schema');
    if (typeof schema.json.$id === 'string') schema.uri('$id');
    const parts: Shape[] = [];
    const unknown: JsonObject = named(schema, '$defs').size > 0 ? { $defs: true } : {};
    for (const key of inHashOrder(Object.keys(schema.json)).filter((one) => !PASSIVE.test(one))) {
      const part = keyword(schema, key);
      if (!part) unknown[key] = schema.json[key];
      else if (part !== NO_CONSTRAINT || key === 'format' || schema.json[key]) parts.push(part);
    }
    if (parts.length === 0) parts.push(NO_CONSTRAINT);
    for (const key of ['properties', 'patternProperties']) {
      const shapes = named(schema, key);
      if (key === 'patternProperties') for (const source of shapes.keys()) javaPattern(source);
      if (shapes.size > 0) parts.push({ kind: 'object', [key]: shapes });
    }
    for (const [key, kind] of Object.entries({ unevaluatedItems: 'array', unevaluatedProperties: 'object' })) {
      if (schema.has(key)) parts.push({ kind, extras: { [key]: child(schema, key) } });
    }
    const joined = parts.reduce(join);
    const [only = { kind: 'anything' }, second] = flatten(joined);
    const shape = second ? joined : only;
    // Unknown keywords take the place of what was there, so that `unevaluatedProperties` is then not compared.
    const extras = Object.keys(unknown).length > 0 ? unknown : shape.extras;
    return { ...shape, extras, notes: { ...shape.notes, ...notes }, hasDefault: schema.json.default != null };
  }

  function keyword(schema: Keywords, key: string): Shape | undefined {
    const limit = (kind: string, value: unknown): Shape => ({ kind, limits: { [key]: value } });
    if (COMBINERS.includes(key)) return { kind: key, parts: children(schema, key).flatMap(flatten) };
    if (/^(min|max)Length$/.test(key)) return limit('string', schema.number(key));
    if (/^(min|max)(Items|Properties)$/.test(key))
      return limit(key.endsWith('Items') ? 'array' : 'object', schema.number(key));
    if (/^(minimum|maximum|exclusiveM(in|ax)imum|multipleOf)$/.test(key)) return limit('number', schema.number(key));
    switch (key) {
      case 'type': {
        const parts = schema.types().map(ofType);
        return Array.isArray(schema.json.type) ? { kind: 'anyOf', parts, isImplied: true } : parts[0];
      }
      case '$ref':
        return reference(schema);
      case 'enum':
        return { kind: key, values: schema.list(key) };
      case 'const':
        return { kind: key, values: [schema.json.const] };
      case 'not':
        return { kind: key, parts: [child(schema, key)] };
      case 'if':
        return {
          kind: key,
          parts: ['if', 'then', 'else'].filter((one) => schema.has(one)).map((one) => child(schema, one)),
        };
      case 'pattern':
        return limit('string', schema.pattern());
      case 'uniqueItems':
        return limit('array', schema.boolean(key));
      case 'format':
        schema.string(key);
        return NO_CONSTRAINT;
      case 'readOnly':
      case 'writeOnly':
        schema.boolean(key);
        return NO_CONSTRAINT;
      default:
        return contents(schema, key);
    }
  }

  function contents(schema: Keywords, key: string): Shape | undefined {
    const rest = () => (typeof schema.json[key] === 'boolean' ? schema.json[key] && undefined : child(schema, key));
    switch (key) {
      case 'required':
        return { kind: 'object', required: schema.strings(key) };
      case 'additionalProperties':
        return { kind: 'object', rest: rest() };
      case 'propertyNames':
        return { kind: 'object', notes: { [key]: child(schema, key) } };
      case 'dependentSchemas':
        return { kind: 'object', [key]: named(schema, key) };
      case 'dependentRequired': {
        const names = schema.names(key);
        const lists = mapOf(names, (name) => names.strings(name) ?? []);
        return { kind: 'object', [key]: new Map([...lists].filter(([, list]) => list.length > 0)) };
      }
      case 'prefixItems':
        return { kind: 'array', tuple: children(schema, key) };
      case 'items': {
        const items = rest();
        return items && !schema.list('prefixItems')?.length ? { kind: 'array', items } : { kind: 'array', rest: items };
      }
      case 'contains': {
        const extras = { minContains: schema.number('minContains') ?? 1, maxContains: schema.number('maxContains') };
        return { kind: 'array', extras, notes: { [key]: child(schema, key) } };
      }
      default:
        return undefined;
    }
  }

  function reference(schema: Keywords): Shape {
    const uri = String(schema.uri('$ref'));
    const json = documents.follow(schema.json, true);
    referred.set(json, uri);
    return { kind: '$ref', notes: { uri }, target: () => load(json, uri) };
  }

  documents.checkDistinctIds(root);
  const shape = { ...load(root, '#') };
  for (const [json, uri] of referred) load(json, uri);
  return shape;
}

/** Confluent meets the keywords in the order of a Java HashMap, and how they join depends on it. */
function inHashOrder(keys: readonly string[]): string[] {
  const buckets = Math.max(16, 2 ** Math.ceil(Math.log2(keys.length / 0.75)));
  const bucketOf = (key: string) => {
    const hash = key.split('').reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) | 0, 0);
    return (hash ^ (hash >>> 16)) & (buckets - 1);
  };
  return keys.toSorted((a, b) => bucketOf(a) - bucketOf(b));
}

const isImplied = (shape: Shape, kind: string) => shape.isImplied && shape.kind === kind;
const flatten = (shape: Shape) => (isImplied(shape, 'allOf') ? (shape.parts ?? []) : [shape]);

function join(a: Shape, b: Shape): Shape {
  if (a.kind === b.kind && MERGEABLE.includes(a.kind)) return merge(a, b);
  for (const [types, other] of [[a, b] as const, [b, a] as const]) {
    const fits = isImplied(types, 'anyOf') && types.parts?.some(({ kind }) => kind === other.kind);
    if (fits) return { ...types, parts: gather(types.parts ?? [], other) };
  }
  return { ...NO_CONSTRAINT, parts: [...flatten(a), ...flatten(b)].reduce(gather, []) };
}

/** Merges `shape` into the first of its type, or else adds it. */
function gather(shapes: readonly Shape[], shape: Shape): Shape[] {
  const at = MERGEABLE.includes(shape.kind) ? shapes.findIndex(({ kind }) => kind === shape.kind) : -1;
  return at < 0 ? [...shapes, shape] : shapes.with(at, merge(shapes[at] as Shape, shape));
}

function merge(a: Shape, b: Shape): Shape {
  const both = (key: 'limits' | 'extras' | 'notes') => ({ ...a[key], ...b[key] });
  return { ...a, ...b, limits: both('limits'), extras: both('extras'), notes: both('notes') };
}
