import { protobuf } from '../../registry/formats/protobuf/library.js';
import { bytesOf, isBinary } from './bytes.js';
import { type Field, fieldsOf, PAYLOAD } from './effect.js';

const [VARINT, FIXED_64, DELIMITED, FIXED_32] = [0, 1, 2, 5];
/** Protobuf allows more, but those are far likelier to be other bytes. */
const LARGEST_FIELD_NUMBER = 20_000;
const WORD = /[^\s,;|<>="&]+[\s,;|<>="&]*|[\s,;|<>="&]+/g;

/** How a value that is no JSON is taken apart. Each gives nothing for a value that is not in its format. */
const READERS = { protobuf: protobufFields, words: wordFields };

export type Format = keyof typeof READERS;

/** By path. */
export type Formats = ReadonlyMap<string, Format>;

/**
 * The format of all the `values` at one path. It is not told from each value alone, since random bytes pass for Protobuf
 * now and then, and Protobuf for text.
 */
export function formatOf(path: string, values: readonly string[], varies: boolean): Format | undefined {
  const own = values.filter((value) => bytesOf(value)?.length);
  const canAll = (read: typeof wordFields) => own.length > 0 && own.every((value) => read(path, value));
  if (own.some(isBinary)) return canAll(protobufFields) ? 'protobuf' : undefined;
  return varies && PAYLOAD.test(path) && canAll(wordFields) ? 'words' : undefined;
}

export function takenApart(fields: readonly Field[], formats: Formats): Field[] {
  return fields.flatMap((field) => {
    const format = formats.get(field[0]);
    const parts = format && READERS[format](...field);
    return parts ? takenApart(parts, formats) : [field];
  });
}

export function isInProtobuf(path: string, formats: Formats): boolean {
  return formats.get(path.replace(/\.[^.]*$/, '')) === 'protobuf';
}

/** With no schema, a field goes by its number: `value.2`, and `value.2[1]` where it comes again. */
function protobufFields(path: string, value: string): Field[] | undefined {
  const bytes = bytesOf(value);
  if (!bytes?.length) return undefined;
  const reader = protobuf().Reader.create(bytes);
  const contents: Record<number, () => unknown> = {
    [VARINT]: () => BigInt(String(reader.int64())),
    [FIXED_64]: () => BigInt(String(reader.fixed64())),
    [DELIMITED]: () => reader.bytes(),
    [FIXED_32]: () => reader.fixed32(),
  };
  const counts = new Map<number, number>();
  const fields: Field[] = [];
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      const [number, read] = [tag >>> 3, contents[tag & 7]];
      if (!read || number === 0 || number > LARGEST_FIELD_NUMBER) return undefined;
      const earlier = counts.get(number) ?? 0;
      counts.set(number, earlier + 1);
      fields.push(...fieldsOf(`${path}.${number}${earlier > 0 ? `[${earlier}]` : ''}`, read()));
    }
  } catch {
    return undefined;
  }
  return reader.pos === reader.len ? fields : undefined;
}

/** Such as CSV, XML or a line of a log. Each word keeps the separators after it. */
function wordFields(path: string, value: string): Field[] | undefined {
  const words = value.startsWith('"') ? (JSON.parse(value) as string).match(WORD) : null;
  if (!words || words.length < 2) return undefined;
  return words.map((word, index) => [`${path}.${index + 1}`, JSON.stringify(word)]);
}
