export type SchemaType = 'AVRO' | 'PROTOBUF' | 'JSON';

/** A schema that another refers to, under the name that it is referred to by. */
export interface Dependency {
  readonly name: string;
  readonly text: string;
}

/** Why one schema cannot read what another wrote. `kind` is Confluent's name for it. */
export interface Problem {
  readonly kind: string;
  readonly path: string;
  /** Speaks of "the reader" and "the writer". */
  readonly cause: string;
}

export interface ParsedSchema {
  /** As the registry serves it. Schemas with the same text and references share an id. */
  readonly text: string;
  /** Equal for schemas that are one version within a subject. */
  readonly identity: string;
  /** What `format=serialized` serves, where there is such a form. */
  serialized?(): string;
  /** `writer` is of the same format. */
  problemsReading(writer: this): Problem[];
  /** What follows the schema's id on the wire. `message` picks one of a Protobuf file's. */
  encode(value: unknown, message?: string): Buffer;
  decode(bytes: Buffer, message?: string): unknown;
}

export interface ParseOptions {
  readonly normalize: boolean;
  /** Whether Avro's defaults and namespaces are checked, as they are in a new schema. */
  readonly validate: boolean;
}

/** Throws where `text` is no valid schema. Each of `dependencies` comes after those that it needs. */
export type Parser = (text: string, dependencies: readonly Dependency[], options: ParseOptions) => ParsedSchema;
