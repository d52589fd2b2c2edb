import { binaryValue, isText, unpacked } from './bytes.js';

/** Ids and times, as far as their looks give them away. */
const GENERATED = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,}|\d{4}-\d\d-\d\d[\dT:.Z+-]*|(\d{1,5}\.)?\d{6,}/gi;
export const IDEMPOTENCY_KEY = /idempoten|^headers\.(paypal|repeatability)-request-id$/i;
/** With one of these a reader can tell an old write from a new one. */
export const VERSION_FIELD = /version|revision|seq|offset|updated|timestamp|etag/i;
/** The path of all that a record, a request or an entry holds. */
export const PAYLOAD = /^(value|body)$/;
/** The path of the field that an entry in Redis has if its key has a lifetime. */
export const EXPIRES = 'expires';
/** How PostgreSQL writes bytes. */
const BYTEA = /^\\x([\da-f]{2})+$/;

/** A value's path, such as `value.total`, and the value as JSON, or in hex if it is binary. */
export type Field = readonly [path: string, value: string];

/** Where effects are left. */
export interface Sink {
  readonly kind: 'topic' | 'table' | 'Redis' | 'HTTP';
  /** What `ignore` calls it. */
  readonly name: string;
  /** For HTTP. */
  readonly method?: string;
}

/** One thing that a run has left behind: a record, a row, an entry in Redis, or an HTTP write. */
export interface Effect {
  readonly sink: Sink;
  readonly fields: readonly Field[];
  /** Effects of one sink that have the same count as one. */
  readonly idempotencyKey?: string | undefined;
  /** Set where it was written before the first record was read. */
  readonly isStartUp?: boolean;
  /** For a record with a key. */
  readonly lane?: Lane;
  /** For an entry of a key in Redis that has a lifetime. */
  readonly expiry?: Expiry;
}

export interface Expiry {
  readonly key: string;
  readonly leftMs: number;
  /**
   * What processes have done with the key, besides setting it. `counted` is for INCR, and no other way of adding to it.
   * `copied` is for a key that is only set, to what a row holds too.
   */
  readonly use?: 'copied' | 'read' | 'counted' | 'accumulated' | undefined;
}

/** A key in Redis, as a run has left it. */
export interface SavedKey {
  /** Its index among the cluster's Redis servers. */
  readonly server: number;
  readonly database: string;
  readonly key: string;
  /** What DUMP gives, in hex. */
  readonly dump: string;
}

/** The records of one key in one partition, which Kafka keeps in order. */
export interface Lane {
  readonly id: string;
  /** Set where nothing orders what they stem from: several partitions, or several processes. */
  readonly hasSeveralSources: boolean;
  readonly isCompacted: boolean;
}

/** The sinks that had rows or keys before the app wrote any. */
export interface SeedData {
  /** The labels of those that the app has left alone, which therefore show nothing of its work. */
  readonly untouched: readonly string[];
  /** Those whose contents it has all deleted, which is an effect too. */
  readonly emptied: readonly Sink[];
  /** By label: how many of its rows or entries differ at the end. */
  readonly changes: ReadonlyMap<string, { readonly sink: Sink; readonly count: number }>;
}

/** A statement of SQL that has never matched a row. */
export interface EmptyStatement {
  readonly verb: string;
  readonly table: string;
  /** Whether it has come only while its process had a record in hand. */
  readonly isForRecords: boolean;
}

/** What one run has left behind. */
export interface Observation {
  readonly effects: readonly Effect[];
  /** The labels of the sinks that were written only before the first record was read, as each start may do. */
  readonly startUpSinks: readonly string[];
  /** Only for the first run. */
  readonly seedData?: SeedData | undefined;
  /** Only for the first run. */
  readonly emptyStatements: readonly EmptyStatement[];
  /** Those with records from the scenario that nothing has fetched, and to which no process has written. */
  readonly unreadTopics: readonly string[];
  readonly readTopics: readonly string[];
  /** Whether a process wrote anything, once it had its input. */
  readonly hasWritten: boolean;
  /** What the processes printed, where none did. */
  readonly output?: string | undefined;
  /** By protocol, a write to a server whose contents cannot be read. */
  readonly unreadable: ReadonlyMap<string, string>;
  /** The POSTs that were taken for reads, by their labels. */
  readonly reads: readonly string[];
  /** By label: how often processes made each call, and its keys in Redis. Polls do not count. */
  readonly calls: ReadonlyMap<string, { readonly count: number; readonly keys: readonly string[] }>;
  /** For the first run: keys that look like a cache or a mark, and are to be probed. */
  readonly doubtfulKeys: readonly SavedKey[];
}

export function labelOf({ kind, name, method }: Sink): string {
  return `${method ?? kind} ${name}`;
}

export function isInKey([path]: Field): boolean {
  return /^key\b/.test(path);
}

export function withoutGenerated(text: string): string {
  return text.replace(GENERATED, '*');
}

/** Text that holds a JSON object or list is taken apart too, wherever it stands. */
export function fieldsOf(path: string, value: unknown): Field[] {
  if (Buffer.isBuffer(value)) {
    const bytes = unpacked(value);
    return isText(bytes) ? fieldsOf(path, bytes.toString()) : [[path, binaryValue(bytes)]];
  }
  if (typeof value === 'bigint') return [[path, String(value)]];
  if (typeof value === 'string' && BYTEA.test(value)) return fieldsOf(path, Buffer.from(value.slice(2), 'hex'));
  const parsed = typeof value === 'string' && /^\s*[[{]/.test(value) ? parse(value) : value;
  const entries = typeof parsed === 'object' && parsed !== null ? Object.entries(parsed) : [];
  if (entries.length === 0) return [[path, JSON.stringify(parsed ?? null)]];
  return entries.flatMap(([name, part]) => fieldsOf(`${path}${path && '.'}${withoutGenerated(name)}`, part));
}

/** The key is taken out of its fields, so that a repeat with another key is still a repeat. */
export function keyedEffect(sink: Sink, all: readonly Field[]): Effect {
  const isKey = ([path, value]: Field) => IDEMPOTENCY_KEY.test(path) && !['true', 'false'].includes(value);
  const keys = all.filter((field) => isKey(field) && !['null', '""'].includes(field[1]));
  return { sink, fields: all.filter((field) => !isKey(field)), idempotencyKey: keys.join() || undefined };
}

function parse(text: string): unknown {
  try {
    // An integer that a number cannot hold stays text.
    return JSON.parse(
      text.replace(/"(?:\\.|[^"\\])*"|-?[\d.eE+-]+/g, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token)),
    );
  } catch {
    return text;
  }
}
