import { KafkaDoubleError } from '../base/errors.js';
import { messageOf } from './errors.js';
import type { Catalog, Version } from './store/catalog.js';

export interface SchemaCodecOptions {
  /** The version to encode with. By default the latest, at each record. */
  version?: number;
  /** The Protobuf message to encode, such as `'Order.Line'`. By default the file's first. */
  message?: string;
}

export interface SchemaCodec<Decoded = unknown> {
  encode(value: unknown): Buffer;
  decode(bytes: Buffer): Decoded;
}

const MAGIC_BYTE = 0;
const HEADER_BYTES = 5;

/** Confluent's wire format: a zero, the schema's id in four bytes, and the value. */
export function schemaCodec(
  catalog: Catalog,
  subject: string | undefined,
  { version, message }: SchemaCodecOptions,
): SchemaCodec {
  function writer(): Version {
    if (subject === undefined) {
      throw new KafkaDoubleError(
        "This codec can only decode. To encode, give it a subject: registry.codec('orders-value')",
      );
    }
    const found = catalog.find(subject, version ?? 'latest');
    if (found) return found;
    const versions = catalog.versions(subject).map((one) => one.version);
    throw new KafkaDoubleError(
      versions.length > 0
        ? `The subject "${subject}" has no version ${version}, only ${versions.join(', ')}`
        : `The registry has no subject "${subject}". It has: ${catalog.subjects().join(', ') || 'none'}`,
    );
  }

  return {
    encode(value) {
      const found = writer();
      if (message !== undefined && found.schema.type !== 'PROTOBUF') {
        throw new KafkaDoubleError(`Only Protobuf has a message to choose, and "${subject}" is ${found.schema.type}`);
      }
      const header = Buffer.alloc(HEADER_BYTES, MAGIC_BYTE);
      header.writeInt32BE(found.id, 1);
      return Buffer.concat([header, fitting('The value', found, () => found.schema.parsed.encode(value, message))]);
    },
    decode(bytes) {
      if (bytes.length < HEADER_BYTES || bytes[0] !== MAGIC_BYTE) {
        const start = bytes.subarray(0, HEADER_BYTES).toString('hex');
        throw new KafkaDoubleError(
          `Expected the magic byte 0 and a schema id, but the bytes begin with "${start}" in hex`,
        );
      }
      const id = bytes.readInt32BE(1);
      const found = catalog.withId(id);
      if (!found) throw new KafkaDoubleError(`The registry has no schema with the id ${id}`);
      return fitting('The record', found, () => found.schema.parsed.decode(bytes.subarray(HEADER_BYTES), message));
    },
  };
}

function fitting<T>(what: string, { subject, version, id }: Version, convert: () => T): T {
  try {
    return convert();
  } catch (cause) {
    const schema = `schema ${id} (version ${version} of "${subject}")`;
    throw new KafkaDoubleError(`${what} does not fit ${schema}: ${messageOf(cause)}`, { cause });
  }
}
