import { fingerprint, isJsonObject, type JsonObject, readJson, withoutComments, writeJson } from '../json-text.js';
import { asDouble, isDefaultOf, isWhole, unquoted } from './defaults.js';
import {
  type AvroType,
  type Field,
  type ForwardReference,
  fullName,
  type NamedType,
  nameOf,
  namespaceOf,
  PRIMITIVES,
  shortName,
} from './model.js';

const TYPE_KEYS = ['type', 'name', 'namespace', 'doc', 'aliases', 'fields', 'symbols', 'size', 'items', 'values'];
const FIELD_KEYS = ['name', 'type', 'doc', 'default', 'order', 'aliases'];
const ORDERS = ['ascending', 'descending', 'ignore'];

/** Reads schemas as Avro's Java parser 1.12 does. Each may use the names of those before it. */
export class AvroParser {
  private readonly named = new Map<string, NamedType>();
  private readonly forward: ForwardReference[] = [];
  private readonly fields: Field[] = [];

  /** Unless `validates`, any namespace and any default passes, and names may have letters beyond ASCII. */
  constructor(private readonly validates: boolean) {}

  parse(text: string): AvroType {
    const type = this.type(
      readJson(withoutComments(text), (number) => (/[.eE]/.test(number) ? asDouble(number) : number)),
      '',
    );
    for (const reference of this.forward.splice(0)) {
      reference.target = this.named.get(reference.name);
      if (!reference.target) throw new Error(`the type ${reference.name} is not defined`);
    }
    for (const field of this.fields.splice(0)) this.checkDefault(field);
    return type;
  }

  private type(json: unknown, namespace: string): AvroType {
    if (typeof json === 'string') return this.find(json, namespace);
    if (Array.isArray(json)) return union(json.map((branch) => this.type(branch, namespace)));
    if (!isJsonObject(json) || typeof json.type !== 'string') {
      throw new Error(`${writeJson(json)} has no "type" that is a name`);
    }
    const { type: kind } = json;
    const properties = without(json, TYPE_KEYS);
    if (kind === 'array' || kind === 'map') {
      return { kind, properties, element: this.type(needed(json, kind === 'map' ? 'values' : 'items'), namespace) };
    }
    if (['record', 'error', 'enum', 'fixed'].includes(kind)) return this.define(this.namedType(json, namespace));
    const primitive = PRIMITIVES.find((one) => one === kind);
    return primitive ? { kind: primitive, properties } : this.find(kind, namespace);
  }

  private find(written: string, namespace: string): AvroType {
    const primitive = PRIMITIVES.find((one) => one === written);
    if (primitive) return { kind: primitive, properties: {} };
    const name = namespace && !written.includes('.') ? `${namespace}.${written}` : written;
    const known = this.named.get(name) ?? this.named.get(written);
    if (known) return known;
    const reference: ForwardReference = { kind: 'forward', name };
    this.forward.push(reference);
    return reference;
  }

  private namedType(json: JsonObject, outer: string): NamedType {
    const name = fullName(textOf(json.name) ?? missing(json, 'name'), textOf(json.namespace) ?? outer);
    const namespace = namespaceOf(name);
    for (const part of this.validates ? name.split('.') : [shortName(name)]) this.checkName(part);
    if (PRIMITIVES.some((one) => one === name)) throw new Error(`a type cannot be named ${name}`);
    const aliases = [...new Set(aliasesOf(json).map((alias) => fullName(alias, namespace)))];
    if (this.validates) for (const alias of aliases) this.checkName(shortName(alias));
    const common = { name, aliases, doc: textOf(json.doc), properties: without(json, TYPE_KEYS) };

    if (json.type === 'fixed') {
      if (!isWhole(json.size, 32) || Number(json.size) < 0) throw new Error(`${name} needs a "size" of 0 or more`);
      return { ...common, kind: 'fixed', size: Number(json.size) };
    }
    if (json.type === 'enum') {
      const symbols = listOf(json, 'symbols').map((symbol) => this.checkName(symbol));
      checkDistinct(symbols, name);
      const fallback = textOf(json.default);
      if (fallback !== undefined && !symbols.includes(fallback)) {
        throw new Error(`the default of ${name}, ${fallback}, is none of its symbols`);
      }
      return {
        ...common,
        kind: 'enum',
        symbols,
        default: fallback,
        properties: without(common.properties, ['default']),
      };
    }
    const fields = listOf(json, 'fields').map((field) => this.field(field, namespace));
    checkDistinct(
      fields.map((field) => field.name),
      name,
    );
    return { ...common, kind: 'record', isError: json.type === 'error', fields };
  }

  private field(json: unknown, namespace: string): Field {
    if (!isJsonObject(json)) throw new Error(`a field is an object, not ${writeJson(json)}`);
    const name = this.checkName(needed(json, 'name'));
    const type = this.type(needed(json, 'type'), namespace);
    const order = 'order' in json ? String(textOf(json.order)).toLowerCase() : 'ascending';
    if (!ORDERS.includes(order)) throw new Error(`the order of ${name} must be one of ${ORDERS.join(', ')}`);
    const described = { name, aliases: aliasesOf(json), doc: textOf(json.doc), properties: without(json, FIELD_KEYS) };
    const field = { ...described, type, order, default: unquoted(type, json.default) };
    this.checkDefault(field, ', which must be defined before the field');
    this.fields.push(field);
    return field;
  }

  /** A name may be defined again, if only its docs and aliases differ. */
  private define(type: NamedType): NamedType {
    const known = this.named.get(type.name) ?? type;
    if (known !== type && !isRepeat(known, type)) throw new Error(`${type.name} is defined twice, and not alike`);
    this.named.set(type.name, known);
    return known;
  }

  private checkName(name: unknown): string {
    const pattern = this.validates ? /^[A-Za-z_]\w*$/ : /^[\p{L}_][\p{L}\p{Nd}_]*$/u;
    if (typeof name === 'string' && pattern.test(name)) return name;
    throw new Error(`${writeJson(name)} is no valid name: use letters, digits and _, and no digit first`);
  }

  private checkDefault({ name, type, default: value }: Field, ifForward = ''): void {
    if (!this.validates || value === undefined || isDefaultOf(type, value)) return;
    const branches = type.kind === 'union' ? type.branches : [type];
    const hint = branches.some(({ kind }) => kind === 'forward') ? ifForward : '';
    const expected = branches.map(nameOf).join(' or ');
    throw new Error(`the default of the field ${name}, ${writeJson(value)}, is no ${expected}${hint}`);
  }
}

function union(branches: AvroType[]): AvroType {
  if (branches.some(({ kind }) => kind === 'union')) throw new Error('a union cannot hold a union');
  checkDistinct(branches.map(nameOf), 'a union');
  return { kind: 'union', branches };
}

/** The named types within are known to be alike by now. To Java, no forward reference equals another. */
function isRepeat(first: NamedType, second: NamedType): boolean {
  let forwards = 0;
  const inner = (type: AvroType): unknown => {
    if (type.kind === 'forward') return forwards++;
    if (type.kind === 'union') return type.branches.map(inner);
    return 'name' in type ? type.name : { ...type, element: 'element' in type && inner(type.element) };
  };
  const undescribed = (one: NamedType | Field) => ({ ...one, doc: null, aliases: null });
  const essence = (type: NamedType) =>
    fingerprint({
      ...undescribed(type),
      default: null,
      fields: 'fields' in type && type.fields.map((field) => ({ ...undescribed(field), type: inner(field.type) })),
    });
  return essence(first) === essence(second);
}

function checkDistinct(names: readonly string[], holder: string): void {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw new Error(`${holder} has ${repeated} twice`);
}

function aliasesOf(json: JsonObject): string[] {
  const aliases = 'aliases' in json ? listOf(json, 'aliases') : [];
  if (aliases.every((alias) => typeof alias === 'string')) return [...new Set(aliases)];
  throw new Error(`the aliases of ${json.name} must be strings`);
}

function listOf(json: JsonObject, key: string): unknown[] {
  const list = json[key];
  if (Array.isArray(list)) return list;
  throw new Error(`${json.name} needs an array for "${key}"`);
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);
const needed = (json: JsonObject, key: string) => json[key] ?? missing(json, key);
const without = (json: JsonObject, keys: readonly string[]) =>
  Object.fromEntries(Object.entries(json).filter(([key]) => !keys.includes(key)));

function missing(json: JsonObject, key: string): never {
  throw new Error(`${writeJson(json).slice(0, 200)} has no "${key}"`);
}
