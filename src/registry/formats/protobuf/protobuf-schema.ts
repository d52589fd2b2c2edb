import type { Dependency, ParsedSchema, ParseOptions, Problem } from '../format.js';
import type { JsonObject } from '../json-text.js';
import { protobufProblems } from './compare.js';
import { fromDescriptor } from './from-descriptor.js';
import { fileDescriptorType } from './library.js';
import { type IndexedMessage, messagesOf, readIndexes, writeIndexes } from './message-indexes.js';
import { normalized } from './normalize.js';
import { parseProto } from './parser.js';
import { printProto } from './print.js';
import { Symbols } from './symbols.js';
import { toDescriptor } from './to-descriptor.js';
import { valueTypes } from './value-types.js';
import { fromWire, toWire } from './values.js';

const BASE64 = /^[A-Za-z0-9+/]+=*$/;

/** Takes `.proto` text, or a `FileDescriptorProto` in base64, which is what Confluent's clients send. */
export function parseProtobuf(
  given: string,
  dependencies: readonly Dependency[],
  { normalize }: ParseOptions,
): ParsedSchema {
  const descriptor = BASE64.test(given) ? given : undefined;
  const imported = dependencies.map(({ text }) => parseProto(text));
  const symbols = new Symbols(parseProto(descriptor ? textOf(descriptor) : given), imported);
  // This is also the check that every type is known.
  const normal = normalized(symbols);
  return normalize ? new ProtobufSchema(new Symbols(normal, imported)) : new ProtobufSchema(symbols, descriptor);
}

function textOf(descriptor: string): string {
  const type = fileDescriptorType();
  try {
    return printProto(fromDescriptor(type.toObject(type.decode(Buffer.from(descriptor, 'base64')), { enums: String })));
  } catch {
    throw new Error('it is neither .proto text nor a FileDescriptorProto in base64');
  }
}

class ProtobufSchema implements ParsedSchema {
  readonly text: string;
  readonly identity: string;
  private knownMessages: IndexedMessage[] | undefined;

  constructor(
    private readonly symbols: Symbols,
    private readonly descriptor?: string,
  ) {
    this.text = printProto(symbols.file);
    this.identity = this.text;
  }

  serialized(): string {
    const type = fileDescriptorType();
    const encode = () => type.encode(type.fromObject(toDescriptor(this.symbols))).finish();
    return this.descriptor ?? Buffer.from(encode()).toString('base64');
  }

  problemsReading(writer: this): Problem[] {
    return protobufProblems(this.symbols, writer.symbols);
  }

  encode(value: unknown, message?: string): Buffer {
    const { type, indexes } = this.named(message);
    return Buffer.concat([writeIndexes(indexes), type.encode(type.fromObject(toWire(type, value))).finish()]);
  }

  decode(bytes: Buffer, message?: string): unknown {
    // @kafkajs/confluent-schema-registry writes no indexes.
    const { type, rest } = readIndexes(bytes, this.messages) ?? { type: this.named(message).type, rest: bytes };
    return fromWire(type, type.decode(rest) as unknown as JsonObject);
  }

  private get messages(): IndexedMessage[] {
    const { file } = this.symbols;
    this.knownMessages ??= messagesOf(file.messages, file.package, valueTypes(this.symbols));
    return this.knownMessages;
  }

  private named(name: string | undefined): IndexedMessage {
    const { messages } = this;
    const inPackage = (prefix: string) => messages.find(({ type }) => type.fullName === `${prefix}.${name}`);
    const found = name === undefined ? messages[0] : (inPackage('') ?? inPackage(`.${this.symbols.file.package}`));
    if (found) return found;
    const names = messages.map(({ type }) => type.fullName.slice(1));
    throw new Error(names.length > 0 ? `it has no message ${name}, only ${names.join(', ')}` : 'it has no message');
  }
}
