import { MalformedError } from '../error-codes.js';
import type { Reader } from '../reader.js';
import { varintBytes, type Writer } from '../writer.js';

export type Header = readonly [key: string, value: Buffer | null];

/** A record as its batch holds it, with an offset and a timestamp relative to the batch's. */
export interface RelativeRecord {
  readonly offsetDelta: number;
  readonly timestampDelta: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
}

function readNullableBytes(reader: Reader): Buffer | null {
  const length = reader.varint();
  return length < 0 ? null : reader.bytes(length);
}

function writeNullableBytes(writer: Writer, bytes: Buffer | null): void {
  writer.varint(bytes === null ? -1 : bytes.length);
  if (bytes !== null) writer.bytes(bytes);
}

export function readRecord(batch: Reader): RelativeRecord {
  const reader = batch.section(batch.varint());
  reader.int8(); // attributes, all unused
  const timestampDelta = reader.varlong();
  const offsetDelta = reader.varint();
  const key = readNullableBytes(reader);
  const value = readNullableBytes(reader);
  const headerCount = reader.varint();
  if (headerCount < 0) throw new MalformedError(`A record has ${headerCount} headers`);
  reader.expectItems(headerCount);
  const headers: Header[] = [];
  while (headers.length < headerCount) headers.push([reader.text(reader.varint()), readNullableBytes(reader)]);
  if (reader.remaining > 0) throw new MalformedError(`A record is followed by ${reader.remaining} stray bytes`);
  return { offsetDelta, timestampDelta, key, value, headers };
}

/** What a broker checks of a record. One object serves for all the records of a batch. */
export interface RecordOutline {
  offsetDelta: number;
  timestampDelta: number;
  hasKey: boolean;
}

function skipNullableBytes(reader: Reader): boolean {
  const length = reader.varint();
  if (length > 0) reader.skip(length);
  return length >= 0;
}

/** Refuses what `readRecord` does, but allocates nothing. */
export function skimRecord(batch: Reader, outline: RecordOutline): void {
  const length = batch.varint();
  const remainingAfter = batch.remaining - length;
  batch.skip(1); // attributes
  outline.timestampDelta = batch.varlong();
  outline.offsetDelta = batch.varint();
  outline.hasKey = skipNullableBytes(batch);
  skipNullableBytes(batch);
  const headerCount = batch.varint();
  if (headerCount < 0) throw new MalformedError(`A record has ${headerCount} headers`);
  batch.expectItems(headerCount);
  for (let index = 0; index < headerCount; index++) {
    batch.skip(batch.varint());
    skipNullableBytes(batch);
  }
  if (batch.remaining !== remainingAfter) throw new MalformedError(`A record does not have its ${length} bytes`);
}

function sizeOfNullable(bytes: Buffer | null): number {
  return bytes === null ? 1 : varintBytes(bytes.length) + bytes.length;
}

export function writeRecord(batch: Writer, { timestampDelta, offsetDelta, key, value, headers }: RelativeRecord): void {
  const encodedHeaders = headers.map(([name, content]) => [Buffer.from(name), content] as const);
  let size = 1 + varintBytes(timestampDelta) + varintBytes(offsetDelta) + varintBytes(headers.length);
  size += sizeOfNullable(key) + sizeOfNullable(value);
  for (const [name, content] of encodedHeaders) size += sizeOfNullable(name) + sizeOfNullable(content);
  batch.varint(size);
  batch.int8(0);
  batch.varint(timestampDelta);
  batch.varint(offsetDelta);
  writeNullableBytes(batch, key);
  writeNullableBytes(batch, value);
  batch.varint(headers.length);
  for (const [name, content] of encodedHeaders) {
    writeNullableBytes(batch, name);
    writeNullableBytes(batch, content);
  }
}
