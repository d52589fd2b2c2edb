import type { Dependency } from '../format.js';
import { isJsonObject, type JsonObject, readJson, writeJson } from '../json-text.js';

/** The base of a schema that names none. Nothing is ever fetched. */
const NO_BASE = 'schema://registry/';
const HOLDS_DATA = ['const', 'enum', 'default', 'examples'];
const HOLDS_NAMES = [
  'properties',
  'patternProperties',
  'definitions',
  '$defs',
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
];
const META_SCHEMA = /^https?:\/\/json-schema\.org\//;

/** A schema and those that it refers to, for following `$ref`. */
export class Documents {
  private readonly byUri = new Map<string, unknown>();
  private readonly places = new Map<unknown, { readonly base: string; readonly document: unknown }>();
  /** By document. */
  private readonly repeatedIds = new Map<unknown, string>();

  constructor(root: unknown, dependencies: readonly Dependency[]) {
    this.add(root, NO_BASE);
    const rootUri = this.places.get(root)?.base ?? NO_BASE;
    this.byUri.set(rootUri, root);
    // From the nearest, since a name is relative to the schema that uses it.
    const bases = new Set([rootUri]);
    for (const { name, text } of dependencies.toReversed()) {
      for (const uri of new Set([...bases].map((base) => absolute(name, base)))) {
        const schema: unknown = readJson(text);
        this.byUri.set(uri, schema);
        this.add(schema, uri);
        bases.add(absolute('.', this.places.get(schema)?.base ?? uri));
      }
    }
  }

  isSchema(json: unknown): boolean {
    return this.places.has(json);
  }

  follow(holder: JsonObject, isScoped: boolean): unknown {
    const target = this.find(holder, isScoped);
    if (target !== undefined) return target;
    throw new Error(`the $ref "${holder.$ref}" points to nothing in the schema or its references`);
  }

  /** What `holder.$ref` points to. Before draft 2019-09, a bare pointer starts at the top, whatever `$id` is between. */
  find(holder: JsonObject, isScoped: boolean): unknown {
    const reference = String(holder.$ref);
    const { base = NO_BASE, document } = this.places.get(holder) ?? {};
    const uri = absolute(reference, base);
    const [address = '', fragment = ''] = uri.split('#');
    const isFromTop = !isScoped && /^#(\/|$)/.test(reference);
    const target = isFromTop
      ? pointed(document, fragment)
      : (this.byUri.get(uri) ?? pointed(this.byUri.get(address), fragment));
    if (target !== undefined && reference) return target;
    return (META_SCHEMA.test(uri) && !reference.startsWith('#')) || undefined;
  }

  checkDistinctIds(document: unknown): void {
    const id = this.repeatedIds.get(document);
    if (id)
      throw new Error(
        `the $id ${id} is used twice, or in \`definitions\` and not \`$defs\`, as only older drafts allow`,
      );
  }

  private add(document: unknown, uri: string): void {
    // Confluent copies a document's `definitions` into its `$defs`, ids and all.
    if (isJsonObject(document) && isJsonObject(document.definitions) && Object.keys(document.definitions).length > 0) {
      document.$defs = {
        ...(readJson(writeJson(document.definitions)) as JsonObject),
        ...(document.$defs as JsonObject | undefined),
      };
    }
    this.index(document, uri, document, new Set());
  }

  private index(schema: unknown, outerBase: string, document: unknown, ids: Set<string>): void {
    if (Array.isArray(schema)) for (const each of schema) this.index(each, outerBase, document, ids);
    if (!isJsonObject(schema) || this.places.has(schema)) return;
    const id = schema.$id ?? (schema === document || String(schema.id).startsWith('#') ? schema.id : undefined);
    const uri = typeof id === 'string' ? absolute(id, outerBase) : outerBase;
    const base = String(uri.split('#')[0]);
    this.places.set(schema, { base, document });
    if (typeof id === 'string') {
      if (!ids.has(uri)) this.byUri.set(uri, schema);
      else this.repeatedIds.set(document, id);
      ids.add(uri);
    }
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === 'string') this.byUri.set(`${base}#${anchor}`, schema);
    }
    for (const [key, child] of Object.entries(schema)) {
      if (HOLDS_DATA.includes(key)) continue;
      this.index(HOLDS_NAMES.includes(key) && isJsonObject(child) ? Object.values(child) : child, base, document, ids);
    }
  }
}

function pointed(document: unknown, pointer: string): unknown {
  const [start, ...steps] = decodeURIComponent(pointer.replaceAll('+', ' ')).split('/');
  const step = (json: unknown, name: string) =>
    typeof json === 'object' && json && Object.hasOwn(json, name) ? (json as JsonObject)[name] : undefined;
  return start ? undefined : steps.map((one) => one.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(step, document);
}

function absolute(reference: string, base: string): string {
  // Only a fragment can be relative to a URN.
  return new URL(reference, base.includes('://') || reference.startsWith('#') ? base : NO_BASE).href.replace(
    /#\/?$/,
    '',
  );
}
