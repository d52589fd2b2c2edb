import type { SchemaRegistry } from '../../intercept/registry/types.js';
import { bytesOf, isBinary } from './bytes.js';
import { type Field, fieldsOf } from './effect.js';

/** The registry's wire format: a zero, the schema's id in four bytes, and the value. */
const HEADER_BYTES = 5;
/** Ids are counted up from 1, or from 100,001 in Confluent Cloud. */
const HEADER = /^0x0000[\da-f]{6}./;

/** Takes apart each field that names a schema. Its id is dropped, since that follows the order of registration. */
export function withSchemasApplied(fields: readonly Field[], registries: readonly SchemaRegistry[]): Field[] {
  return fields.flatMap((field) => {
    const [path, value] = field;
    if (!HEADER.test(value)) return [field];
    const bytes = bytesOf(value) as Buffer;
    for (const registry of registries) {
      try {
        return fieldsOf(path, registry.codec().decode(bytes));
      } catch {
        // It is another registry's, or only looks the part.
      }
    }
    // JSON needs no schema to be read.
    const json = bytes[HEADER_BYTES] === '{'.charCodeAt(0) ? fieldsOf(path, bytes.subarray(HEADER_BYTES)) : [field];
    return json.some(([own, content]) => own === path && isBinary(content)) ? [field] : json;
  });
}
