import type { Reader } from './reader.js';
import type { ValueCodec } from './value-codecs.js';
import type { Writer } from './writer.js';

export type Struct = Record<string, unknown>;

export interface Field {
  readonly name: string;
  readonly codec: ValueCodec;
  readonly tag: number | undefined;
  /** Whether this version carries it. One that does not always reads as its default. */
  readonly present: boolean;
  /** Its default, unless that is an object, which each struct must have to itself. */
  readonly constant: unknown;
}

/** `read` and `write` leave out the tagged fields. */
export interface CompiledStruct {
  read(reader: Reader): Struct;
  write(writer: Writer, struct: Struct): void;
  complete(partial: Struct): Struct;
}

/**
 * Writes out a struct's functions field by field. One loop over the fields of every struct would look each name up
 * anew, which is several times slower. Nothing but the names in the protocol's own tables goes into the code.
 */
export function compileStruct(fields: readonly Field[]): CompiledStruct {
  const parts = fields.map(({ name, codec, tag, present, constant }, index) => {
    const key = JSON.stringify(name);
    const own = `codec${index}`;
    const fallback = constant === undefined ? `${own}.zero()` : `constant${index}`;
    const given = (use: string) => `(value = struct[${key}]) === undefined ? ${fallback} : ${use}`;
    const isInline = present && tag === undefined;
    return {
      binding: `const { codec: ${own}, constant: constant${index} } = fields[${index}];`,
      read: `${key}: ${isInline ? `${own}.read(reader)` : fallback},`,
      write: isInline ? `${own}.write(writer, ${given('value')});` : '',
      complete: `${key}: ${present ? given(codec.complete ? `${own}.complete(value)` : 'value') : fallback},`,
    };
  });
  const all = (part: keyof (typeof parts)[number]) => parts.map((code) => code[part]).join('\n');
  const source = `${all('binding')}
    return {
      read(reader) { return { ${all('read')} }; },
      write(writer, struct) { let value; ${all('write')} },
      complete(struct) { let value; return { ${all('complete')} }; },
    };`;
  return new Function('fields', source)(fields);
}
