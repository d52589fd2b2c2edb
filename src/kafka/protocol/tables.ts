/** Sixteen bytes in Kafka's own spelling: 22 characters of URL-safe base64. */
export type Uuid = string;
export const ZERO_UUID: Uuid = 'AAAAAAAAAAAAAAAAAAAAAA';

/** Record batches back to back, in as many pieces as is convenient, so that serving them copies nothing. */
export type Records = readonly Buffer[];

export type VersionRange = readonly [first: number, last: number];

export type ScalarType =
  'bool' | 'int8' | 'int16' | 'uint16' | 'int32' | 'int64' | 'float64' | 'uuid' | 'string' | 'bytes' | 'records';

export interface FieldTable {
  readonly name: string;
  readonly type: ScalarType | 'struct';
  readonly array?: true;
  readonly versions: VersionRange;
  readonly nullable?: VersionRange;
  readonly tag?: number;
  readonly neverFlexible?: true;
  /** Absent where it is the type's zero. */
  readonly default?: string | number | boolean | null;
  readonly fields?: readonly FieldTable[];
}

export interface MessageTable {
  readonly versions: VersionRange;
  readonly flexibleFrom?: number;
  readonly fields: readonly FieldTable[];
}

export interface ApiTable {
  readonly key: number;
  /** Brokers do not offer the last version yet. */
  readonly lastVersionUnstable?: true;
  readonly request: MessageTable;
  readonly response: MessageTable;
}

/** A header, an embedded message, or the key or value of a record in an internal topic. */
export interface DataTable extends MessageTable {
  /** The number that precedes the key in an internal topic. */
  readonly recordType?: number;
}

export function inRange(version: number, range: VersionRange | undefined): boolean {
  return range !== undefined && version >= range[0] && version <= range[1];
}

export function isFlexible(table: MessageTable, version: number): boolean {
  return table.flexibleFrom !== undefined && version >= table.flexibleFrom;
}
