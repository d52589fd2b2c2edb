import { types } from 'node:util';
import { KafkaDoubleError } from '../../../base/errors.js';
import type { Header } from '../../../kafka/protocol/records/record.js';
import type { LogRecord } from '../../../kafka/protocol/records/record-batch.js';
import type { EncodedRecord } from '../../input-faults.js';
import { checkInteger, checkKeys, invalid, isObject } from '../arguments.js';
import type { Codec, Codecs, KafkaRecord, NewRecord, Payload } from '../types.js';
import { type PartitionState, partitionName } from './metadata.js';

const RECORD_FIELDS = ['key', 'value', 'headers', 'partition', 'timestamp'];

export function checkCodecs(codecs: Codecs): void {
  checkKeys('codecs', codecs, ['key', 'value']);
  for (const part of ['key', 'value'] as const) {
    const codec = codecs[part];
    if (codec === undefined || (typeof codec?.encode === 'function' && typeof codec.decode === 'function')) continue;
    throw invalid(`codecs.${part}`, 'an object with the functions encode and decode', codec);
  }
}

/** `optionOf` names a record in errors. Only a codec is awaited, since a promise costs more than all the rest. */
export async function encodeRecords(
  records: readonly NewRecord[],
  codecs: Codecs,
  now: number,
  optionOf: (index: number) => string,
): Promise<EncodedRecord[]> {
  const encoded: EncodedRecord[] = [];
  for (const record of records) {
    const option = optionOf(encoded.length);
    checkKeys(option, record, RECORD_FIELDS);
    const { key = null, value, headers = {}, partition, timestamp = now } = record;
    if (partition !== undefined) checkInteger(`${option}.partition`, partition, 0);
    checkInteger(`${option}.timestamp`, timestamp, 0);
    if (!isObject(headers)) throw invalid(`${option}.headers`, 'an object of strings or bytes', headers);
    encoded.push({
      key: codecs.key ? await encodeWith(codecs.key, key, `${option}.key`) : encodePlain(key, `${option}.key`),
      value: codecs.value
        ? await encodeWith(codecs.value, value, `${option}.value`)
        : encodePlain(value, `${option}.value`),
      headers: Object.entries(headers).map(([name, content]) => {
        if (typeof content === 'string' || types.isUint8Array(content)) return [name, Buffer.from(content)];
        throw invalid(`${option}.headers.${name}`, 'a string or bytes', content);
      }),
      timestamp,
      partition,
    });
  }
  return encoded;
}

async function encodeWith(codec: Codec, payload: Payload, option: string): Promise<Buffer | null> {
  if (payload === null || payload === undefined) return encodePlain(payload, option);
  const bytes = await codec.encode(payload);
  if (!types.isUint8Array(bytes)) throw invalid(option, 'the codec to encode it as bytes', bytes);
  return Buffer.from(bytes);
}

function encodePlain(payload: Payload, option: string): Buffer | null {
  if (payload === null) return null;
  if (typeof payload === 'string' || types.isUint8Array(payload)) return Buffer.from(payload);
  const json = toJson(payload);
  if (json === undefined) throw invalid(option, 'a string, bytes, null, or something that JSON can hold', payload);
  return Buffer.from(json);
}

function toJson(payload: unknown): string | undefined {
  try {
    return JSON.stringify(payload, (_key, value) => {
      // JSON would write each of these as {}.
      if (types.isPromise(value) || types.isMap(value) || types.isSet(value)) throw new TypeError('not JSON');
      return value;
    });
  } catch {
    return undefined;
  }
}

/** The bytes are copies, since on the double the originals are the broker's log. Only a codec is awaited. */
export async function decodeRecords(
  records: readonly LogRecord[],
  partition: PartitionState,
  codecs: Codecs,
): Promise<KafkaRecord[]> {
  const decoded: KafkaRecord[] = [];
  for (const record of records) {
    const { offset, timestamp, headers } = record;
    const key = copyOf(record.key);
    const value = copyOf(record.value);
    decoded.push({
      partition: partition.index,
      offset,
      timestamp,
      key: key && (codecs.key ? await decodeWith(codecs.key, key, 'key', partition, offset) : key.toString()),
      value:
        value && (codecs.value ? await decodeWith(codecs.value, value, 'value', partition, offset) : value.toString()),
      headers: headerTexts(headers),
      bytes: { key, value, headers: headers.map(([name, content]) => [name, copyOf(content)]) },
    });
  }
  return decoded;
}

function copyOf(bytes: Buffer | null): Buffer | null {
  return bytes && Buffer.from(bytes);
}

async function decodeWith(codec: Codec, bytes: Buffer, part: string, partition: PartitionState, offset: number) {
  try {
    // What a codec returns is the test's own business.
    return (await codec.decode(bytes)) as string;
  } catch (cause) {
    const place = `offset ${offset} of ${partitionName(partition)}`;
    throw new KafkaDoubleError(`The ${part} codec cannot decode ${place}: ${cause}`, { cause });
  }
}

function headerTexts(headers: readonly Header[]): KafkaRecord['headers'] {
  if (headers.length === 0) return {};
  const texts = new Map<string, string | string[]>();
  for (const [name, content] of headers) {
    const [earlier, text] = [texts.get(name), content?.toString() ?? ''];
    texts.set(name, earlier === undefined ? text : [earlier, text].flat());
  }
  return Object.fromEntries(texts);
}
