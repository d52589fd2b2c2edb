import { isJsonObject, type JsonObject, Numeral } from '../json-text.js';
import { javaPattern } from './java-pattern.js';
import { TYPES } from './shape.js';

const NOT_IN_URI = /[\s"<>\\^`{|}]|%(?![\da-f]{2})/i;

/** Reads one schema's keywords. Confluent checks the type of those that it reads, and uses no meta-schema. */
export class Keywords {
  readonly json: JsonObject;

  constructor(
    json: unknown,
    readonly path: string,
  ) {
    if (!isJsonObject(json)) throw new Error(`${path} must be a schema: an object, true or false`);
    this.json = json;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.json, key);
  }

  string(key: string): string | undefined {
    return this.read(key, 'a string', (value) => typeof value === 'string');
  }

  uri(key: string): string | undefined {
    const uri = this.string(key);
    const [illegal] = NOT_IN_URI.exec(uri ?? '') ?? [];
    if (illegal)
      throw new Error(`${this.path}/${key} must be a URI, with ${encodeURIComponent(illegal)} for "${illegal}"`);
    return uri;
  }

  boolean(key: string): boolean | undefined {
    return this.read(key, 'true or false', (value) => typeof value === 'boolean');
  }

  number(key: string): number | undefined {
    const value = this.json[key];
    return value instanceof Numeral ? Number(value.text) : this.read(key, 'a number', (one) => typeof one === 'number');
  }

  integer(key: string): number | undefined {
    return this.read(key, 'an integer of 32 bits', (value) => value === (Number(value) | 0));
  }

  list(key: string): unknown[] | undefined {
    return this.read(key, 'an array', Array.isArray);
  }

  strings(key: string): string[] | undefined {
    const areStrings = (value: unknown) => Array.isArray(value) && value.every((one) => typeof one === 'string');
    return this.read(key, 'an array of strings', areStrings);
  }

  /** The keywords of an object such as `properties`, which are names. */
  names(key: string): Keywords {
    return new Keywords(this.read(key, 'an object', isJsonObject) ?? {}, `${this.path}/${key}`);
  }

  pattern(): string | undefined {
    const source = this.string('pattern');
    if (source !== undefined) javaPattern(source);
    return source;
  }

  types(): string[] {
    const areTypes = (value: unknown) => [value].flat().every((one) => TYPES.includes(one as string));
    return [this.read<string | string[]>('type', `among ${TYPES.join(', ')}`, areTypes) ?? []].flat();
  }

  private read<T>(key: string, expected: string, accepts: (value: unknown) => boolean): T | undefined {
    if (!this.has(key)) return undefined;
    if (accepts(this.json[key])) return this.json[key] as T;
    throw new Error(`${this.path}/${key} must be ${expected}`);
  }
}

export function mapOf<T>(names: Keywords, read: (name: string) => T): Map<string, T> {
  return new Map(Object.keys(names.json).map((name) => [name, read(name)]));
}
