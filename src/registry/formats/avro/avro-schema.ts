import type { Type } from 'avsc';
import type { Dependency, ParsedSchema, ParseOptions, Problem } from '../format.js';
import { writeJson } from '../json-text.js';
import { canonicalAvro } from './canonical.js';
import { type AvroType, nameOf } from './model.js';
import { AvroParser } from './parser.js';
import { resolutionProblems } from './resolution.js';
import { decode, encode, valueType } from './values.js';

export function parseAvro(text: string, dependencies: readonly Dependency[], options: ParseOptions): ParsedSchema {
  const parser = new AvroParser(options.validate);
  const referenced = [...new Set(dependencies.map((one) => one.text))].map((one) => nameOf(parser.parse(one)));
  const type = parser.parse(text);
  const canonical = writeJson(canonicalAvro(type, { referenced, normalizes: options.normalize }));
  // Normalizing can drop a default.
  if (options.normalize) return parseAvro(canonical, dependencies, { ...options, normalize: false });
  return new AvroSchema(canonical, type);
}

class AvroSchema implements ParsedSchema {
  /** With its references inlined, which is how a generated class sends it. */
  readonly identity: string;
  private knownValues: Type | undefined;

  constructor(
    readonly text: string,
    private readonly type: AvroType,
  ) {
    this.identity = writeJson(canonicalAvro(type, { identifies: true }));
  }

  problemsReading(writer: this): Problem[] {
    return resolutionProblems(this.type, writer.type);
  }

  encode(value: unknown): Buffer {
    return encode(this.values, value);
  }

  decode(bytes: Buffer): unknown {
    return decode(this.values, bytes);
  }

  private get values(): Type {
    this.knownValues ??= valueType(this.type);
    return this.knownValues;
  }
}
