import { lazily } from '../../base/lazily.js';

const jsonc = lazily((): typeof import('jsonc-parser') => require('jsonc-parser'));

const MARK = '\u0000number:';
const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const MARKED = /"\\u0000number:([\d.eE+-]+)"/g;

export type JsonObject = Record<string, unknown>;

/** A number that JavaScript would write differently, such as a 64-bit default or `1.0`. */
export class Numeral {
  constructor(readonly text: string) {}

  toJSON(): string {
    return MARK + this.text;
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Numeral);
}

/** Parses JSON so that `writeJson` gives each number as it was written, or as `respell` has it. */
export function readJson(text: string, respell = (number: string) => number): unknown {
  // So that an error names the place in the text as it was given.
  JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || String(Number(token)) === token ? token : JSON.stringify(MARK + respell(token)),
  );
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(MARK) ? new Numeral(value.slice(MARK.length)) : value,
  );
}

export function withoutComments(text: string): string {
  return /\/[/*]/.test(text) ? jsonc().stripComments(text, ' ') : text;
}

/** The text up to the end of its first value. */
export function firstValue(text: string): string {
  const root = jsonc().parseTree(text);
  return root ? text.slice(0, root.offset + root.length) : text;
}

export function writeJson(json: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  return JSON.stringify(json, replacer).replace(MARKED, '$1');
}

export function sortKeys(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(sortKeys);
  if (!isJsonObject(json)) return json;
  const keys = Object.keys(json).sort();
  return Object.fromEntries(keys.map((key) => [key, sortKeys(json[key])]));
}

/** Equal for equal JSON values. */
export function fingerprint(json: unknown): string {
  return JSON.stringify(sortKeys(json));
}
