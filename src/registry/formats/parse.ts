import { CODES, messageOf, RegistryError } from '../errors.js';
import { parseAvro } from './avro/avro-schema.js';
import type { Dependency, ParsedSchema, ParseOptions, Parser, SchemaType } from './format.js';
import { parseJsonSchema } from './json/json-schema.js';
import { parseProtobuf } from './protobuf/protobuf-schema.js';

const PARSERS: Record<SchemaType, Parser> = { JSON: parseJsonSchema, PROTOBUF: parseProtobuf, AVRO: parseAvro };
export const SCHEMA_TYPES = Object.keys(PARSERS) as SchemaType[];

/** Each test and each run of an exploration has a new registry, and the same few schemas. */
const recent = new Map<string, ParsedSchema>();
const MAX_RECENT = 200;

export function parseSchema(
  type: SchemaType,
  text: string,
  dependencies: readonly Dependency[] = [],
  { normalize = false, validate = true }: Partial<ParseOptions> = {},
): ParsedSchema {
  const key = JSON.stringify([type, text, dependencies, normalize, validate]);
  let parsed = recent.get(key);
  try {
    if (text.startsWith('\uFEFF'))
      throw new Error("it begins with a byte order mark, which Confluent's registry refuses");
    parsed ??= PARSERS[type](text, dependencies, { normalize, validate });
  } catch (error) {
    throw new RegistryError(CODES.invalidSchema, `Invalid schema of type ${type}, details: ${messageOf(error)}`);
  }
  recent.delete(key);
  recent.set(key, parsed);
  if (recent.size > MAX_RECENT) recent.delete(String(recent.keys().next().value));
  return parsed;
}
