import { types } from 'node:util';
import { checkKeys, invalid, isObject } from '../../src/api/handles/arguments.js';
import type { Codecs, KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord, MatcherContext } from '../types.js';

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

function isAsymmetric(value: unknown): value is { inverse?: boolean } {
  return isObject(value) && typeof value.asymmetricMatch === 'function';
}

/** Compares records with what a test expects of them, and shows them in the same terms. */
export class RecordComparer {
  private readonly parsed = new WeakMap<Buffer, unknown>();

  constructor(
    private readonly runner: MatcherContext,
    private readonly codecs: Codecs,
  ) {}

  matches(record: KafkaRecord, expected: ExpectedRecord): boolean {
    if (isAsymmetric(expected)) return this.eitherEquals(record, this.withParsedPayloads(record), expected);
    return FIELDS.every((field) => !(field in expected) || this.fieldMatches(record, field, expected[field]));
  }

  /** The record with the fields that `like` names, each in the form that it is compared in. */
  show(record: KafkaRecord, like: ExpectedRecord | undefined): ExpectedRecord {
    const named = like && !isAsymmetric(like) ? FIELDS.filter((field) => field in like) : [];
    const fields: Field[] = named.length > 0 ? named : ['key', 'value'];
    return Object.fromEntries(
      fields.map((field) => {
        const expected = like?.[field];
        if (expected !== undefined && this.fieldMatches(record, field, expected)) return [field, expected];
        if (field !== 'key' && field !== 'value') return [field, record[field]];
        if (types.isUint8Array(expected)) return [field, record.bytes[field]];
        return [field, typeof expected === 'string' ? record[field] : this.structured(record, field)];
      }),
    );
  }

  private fieldMatches(record: KafkaRecord, field: Field, expected: unknown): boolean {
    if (field === 'headers') return this.headersMatch(record, expected);
    if (field !== 'key' && field !== 'value') return this.runner.equals(record[field], expected);
    const bytes = record.bytes[field];
    if (expected === null) return bytes === null;
    if (types.isUint8Array(expected)) return bytes?.equals(expected) ?? false;
    if (typeof expected === 'string') {
      return record[field] === expected || (this.codecs[field] !== undefined && bytes?.toString() === expected);
    }
    if (isAsymmetric(expected)) return this.eitherEquals(record[field], this.structured(record, field), expected);
    return this.runner.equals(this.structured(record, field), expected);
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
      if (types.isUint8Array(wanted)) return first?.equals(wanted) === true && others.length === 0;
      return this.runner.equals(headers[name], wanted);
    });
  }

  /** An asymmetric matcher may be meant for the text or for the JSON in it. A negated one must hold for both. */
  private eitherEquals(text: unknown, structured: unknown, expected: { inverse?: boolean }): boolean {
    const results = [text, structured].map((form) => this.runner.equals(form, expected));
    return expected.inverse ? results.every(Boolean) : results.some(Boolean);
  }

  private withParsedPayloads(record: KafkaRecord): ExpectedRecord {
    const key = this.structured(record, 'key');
    return { ...record, key: isObject(key) ? key : record.key, value: this.structured(record, 'value') };
  }

  /** The decoded value, or the parsed JSON, or else the text. */
  private structured(record: KafkaRecord, field: 'key' | 'value'): unknown {
    const bytes = record.bytes[field];
    if (bytes === null || this.codecs[field]) return record[field];
    if (!this.parsed.has(bytes)) this.parsed.set(bytes, parseJson(bytes.toString()));
    return this.parsed.get(bytes);
  }
}

/** Text that is no JSON stays text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
