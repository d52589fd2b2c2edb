import { isUtf8 } from 'node:buffer';
import { types } from 'node:util';
import { checkKeys, invalid, isObject } from '../../src/api/handles/arguments.js';
import type { Codecs, KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord, MatcherContext } from '../types.js';
import { LongNumber, mapFields, parseJson, withLongNumbers } from './exact-json.js';
import { asWritten, exactText, withExactText } from './exact-text.js';

type Field = keyof KafkaRecord;

const FIELDS: Field[] = ['partition', 'offset', 'timestamp', 'key', 'value', 'headers', 'bytes'];

export function checkExpectedRecords(records: readonly ExpectedRecord[]): void {
  if (!Array.isArray(records)) throw invalid('records', "a list, such as [{ key: 'a', value: 'b' }]", records);
  records.forEach((record, index) => {
    if (isAsymmetric(record)) return;
    checkKeys(`records[${index}]`, record, FIELDS);
    for (const [field, value] of Object.entries(record)) {
      if (value === undefined) throw invalid(`records[${index}].${field}`, 'a value, or null for none', value);
    }
  });
}

export function isAsymmetric(value: unknown): value is { inverse?: boolean; sample?: unknown } {
  return isObject(value) && typeof value.asymmetricMatch === 'function';
}

/** The fields that an `expect.objectContaining` asks for. */
export function containedFields(value: unknown): Record<string, unknown> | undefined {
  const isContaining = isAsymmetric(value) && !value.inverse && value.constructor?.name === 'ObjectContaining';
  return isContaining && isObject(value.sample) ? value.sample : undefined;
}

/** A long number is a number to an asymmetric matcher, and otherwise equals only the bigint that it spells. */
function numbersLike(expected: unknown, data: unknown): unknown {
  if (typeof data === 'number')
    return typeof expected === 'bigint' && String(data) === String(expected) ? expected : data;
  if (!(data instanceof LongNumber)) {
    const fields = containedFields(expected) ?? (isAsymmetric(expected) ? {} : Object(expected));
    return mapFields(data, (field, key) => numbersLike(fields[key], field));
  }
  if (isAsymmetric(expected)) return Number(data.digits);
  return /^-?\d+$/.test(data.digits) ? BigInt(data.digits) : data;
}

/** Runners tell a `Uint8Array` from a `Buffer` with the same bytes. */
function withBuffers(expected: unknown): unknown {
  if (types.isUint8Array(expected)) return Buffer.from(expected);
  return isAsymmetric(expected) ? expected : mapFields(expected, withBuffers);
}

/** Compares records with what a test expects of them, and shows them in the same terms. */
export class RecordComparer {
  private readonly parsed = new WeakMap<Buffer, { rounded: unknown; exact: unknown }>();

  constructor(
    private readonly runner: MatcherContext,
    private readonly codecs: Codecs,
  ) {}

  matches(given: KafkaRecord, expected: ExpectedRecord): boolean {
    const record = withExactText(given);
    if (isAsymmetric(expected)) return this.eitherEquals(record, this.withParsedPayloads(record, expected), expected);
    return FIELDS.every((field) => !(field in expected) || this.fieldMatches(record, field, expected[field]));
  }

  /** The record with the fields that `like` names, each in the form that it is compared in. */
  show(given: KafkaRecord, like: ExpectedRecord | undefined): ExpectedRecord {
    const record = withExactText(given);
    const named = like && !isAsymmetric(like) ? FIELDS.filter((field) => field in like) : [];
    const fields: Field[] = named.length > 0 ? named : ['key', 'value'];
    return Object.fromEntries(
      fields.map((field) => {
        const expected = like?.[field];
        if (expected !== undefined && this.fieldMatches(record, field, expected)) return [field, expected];
        if (field !== 'key' && field !== 'value') return [field, record[field]];
        const bytes = record.bytes[field];
        if (types.isUint8Array(expected) || (bytes && !this.codecs[field] && !isUtf8(bytes))) return [field, bytes];
        return [field, typeof expected === 'string' ? record[field] : this.structured(record, field, expected)];
      }),
    );
  }

  /** The decoded value, or the parsed JSON with its numbers rounded, or else the text. */
  data(record: KafkaRecord, field: 'key' | 'value'): unknown {
    const bytes = record.bytes[field];
    return bytes === null || this.codecs[field] ? record[field] : this.parse(bytes).rounded;
  }

  private fieldMatches(record: KafkaRecord, field: Field, expected: unknown): boolean {
    if (field === 'headers') return this.headersMatch(record, expected);
    if (field !== 'key' && field !== 'value') return this.runner.equals(record[field], withBuffers(expected));
    const bytes = record.bytes[field];
    if (expected === null) return bytes === null;
    if (types.isUint8Array(expected)) return bytes?.equals(expected) ?? false;
    if (typeof expected === 'string') {
      if (this.codecs[field] && record[field] === expected) return true;
      return bytes !== null && exactText(bytes) === asWritten(expected);
    }
    const structured = this.structured(record, field, expected);
    if (isAsymmetric(expected)) return this.eitherEquals(record[field], structured, expected);
    return this.runner.equals(structured, expected);
  }

  /** Headers that are not named may be anything, but `{}` means that there are none. */
  private headersMatch({ headers, bytes }: KafkaRecord, expected: unknown): boolean {
    if (!isObject(expected) || isAsymmetric(expected) || Object.keys(expected).length === 0) {
      return this.runner.equals(headers, expected);
    }
    return Object.entries(expected).every(([name, wanted]) => {
      const [first, ...others] = bytes.headers.filter(([key]) => key === name).map(([, content]) => content);
      if (first === undefined) return wanted === undefined;
      if (wanted === null) return first === null && others.length === 0;
      if (types.isUint8Array(wanted) || typeof wanted === 'string') {
        return first?.equals(Buffer.from(wanted)) === true && others.length === 0;
      }
      return this.runner.equals(headers[name], wanted);
    });
  }

  /** An asymmetric matcher may be meant for the text or for the JSON in it. A negated one must hold for both. */
  private eitherEquals(text: unknown, structured: unknown, expected: { inverse?: boolean }): boolean {
    const results = [text, structured].map((form) => this.runner.equals(form, expected));
    return expected.inverse ? results.every(Boolean) : results.some(Boolean);
  }

  private withParsedPayloads(record: KafkaRecord, expected: unknown): ExpectedRecord {
    const fields = containedFields(expected);
    const key = this.structured(record, 'key', fields?.key);
    return { ...record, key: isObject(key) ? key : record.key, value: this.structured(record, 'value', fields?.value) };
  }

  /** As `data`, with nothing rounded that `expected` could take for another number. */
  private structured(record: KafkaRecord, field: 'key' | 'value', expected: unknown): unknown {
    const bytes = record.bytes[field];
    if (bytes === null || this.codecs[field]) return record[field];
    return numbersLike(expected, this.parse(bytes).exact);
  }

  private parse(bytes: Buffer): { rounded: unknown; exact: unknown } {
    const known = this.parsed.get(bytes);
    if (known) return known;
    const text = exactText(bytes);
    const rounded = parseJson(text);
    const forms = { rounded, exact: withLongNumbers(rounded, text) };
    this.parsed.set(bytes, forms);
    return forms;
  }
}
