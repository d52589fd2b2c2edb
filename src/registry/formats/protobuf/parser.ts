import { optionList, optionStatement } from './parse-options.js';
import {
  type Declarations,
  type Enum,
  emptyFile,
  emptyMessage,
  type Field,
  isScalar,
  MAX_NUMBER,
  type Message,
  type Method,
  type Oneof,
  type Option,
  type ProtoFile,
  type Reservation,
  type Service,
} from './proto-file.js';
import { quote, Tokens, unquote } from './tokens.js';

const LABELS = ['optional', 'required', 'repeated'];

/**
 * Takes what Confluent's parser, Square's Wire, takes. Unlike protoc and protobufjs, that checks little but grammar:
 * two fields may have one number, and an import need not exist.
 */
export function parseProto(text: string): ProtoFile {
  return new ProtoParser(new Tokens(text)).read();
}

class ProtoParser {
  private readonly file = emptyFile();

  constructor(private readonly tokens: Tokens) {}

  read(): ProtoFile {
    const { tokens, file } = this;
    for (let isFirst = true; tokens.peek(); isFirst = false) {
      if (tokens.skip(';')) continue;
      const word = tokens.word();
      if (word === 'edition') throw tokens.error("Confluent's registry takes no editions: use proto2 or proto3");
      if (word === 'syntax' && !isFirst) throw tokens.error('the syntax must come first');
      if (word === 'service') file.services.push(this.service());
      else if (!this.declaration(word, file)) this.header(word);
    }
    for (const all of [[...file.messages, ...file.enums], file.services]) {
      const seen = new Set<string>();
      const repeated = all.find(({ name }) => seen.size === seen.add(name).size);
      if (repeated) throw new Error(`${repeated.name} is defined twice`);
    }
    return file;
  }

  private header(word: string): void {
    const { tokens, file } = this;
    if (word === 'package') file.package = tokens.word();
    else if (word === 'import') {
      const name = () => (tokens.isAtString ? tokens.string() : tokens.word());
      const first = name();
      if (first === 'public') file.publicImports.push(name());
      // Confluent leaves a weak import out of the schema.
      else if (first === 'weak') name();
      else file.imports.push(first);
    } else if (word === 'syntax') {
      tokens.expect('=');
      file.syntax = tokens.string();
      if (!/^proto[23]$/.test(file.syntax)) throw tokens.error(`the syntax is proto2 or proto3, not "${file.syntax}"`);
    } else throw tokens.error(`a declaration cannot begin with ${word}`);
    tokens.expect(';');
  }

  /** Calls `member` with the first word of each statement between braces. */
  private block(member: (word: string) => unknown, allowsEmpty = true): void {
    const { tokens } = this;
    tokens.expect('{');
    while (!tokens.skip('}')) if (!(allowsEmpty && tokens.skip(';'))) member(tokens.word());
  }

  /** Whether `word` began something that both a file and a message can hold. */
  private declaration(word: string, holder: Declarations): boolean {
    if (word === 'option') holder.options.push(optionStatement(this.tokens));
    else if (word === 'message') holder.messages.push(this.message());
    else if (word === 'enum') holder.enums.push(this.enumeration());
    else if (word === 'extend') holder.extends.push({ extendee: this.tokens.word(), fields: this.fields() });
    else return false;
    return true;
  }

  private message(): Message {
    const { tokens } = this;
    const message = emptyMessage(tokens.word());
    this.block((word) => {
      if (word === 'reserved') message.reserved.push(this.reserved());
      else if (word === 'oneof') message.oneofs.push(this.oneof());
      else if (word === 'extensions') {
        message.extensions.push({ ranges: this.ranges(), options: optionList(tokens) });
        tokens.expect(';');
      } else if (!this.declaration(word, message)) message.fields.push(this.labelledField(word));
    });
    return message;
  }

  private oneof(): Oneof {
    const oneof: Oneof = { name: this.tokens.word(), options: [], fields: [] };
    this.block(
      (word) =>
        word === 'option' ? oneof.options.push(optionStatement(this.tokens)) : oneof.fields.push(this.field(word)),
      false,
    );
    return oneof;
  }

  private fields(): Field[] {
    const fields: Field[] = [];
    this.block((word) => fields.push(this.labelledField(word)));
    return fields;
  }

  private labelledField(word: string): Field {
    const { tokens } = this;
    const isProto3 = this.file.syntax === 'proto3';
    if (word === 'required' && isProto3) throw tokens.error('proto3 has no required fields');
    if (LABELS.includes(word)) return this.field(tokens.word(), word);
    if (isProto3 || word === 'map') return this.field(word);
    throw tokens.error(`in proto2, which is the default, a field begins with one of ${LABELS.join(', ')}, not ${word}`);
  }

  private field(word: string, label?: string): Field {
    const { tokens } = this;
    if (word === 'map' && label) throw tokens.error(`a map cannot be ${label}`);
    const type = word === 'map' ? this.mapType() : { type: word };
    const member = this.numbered(tokens.word());
    if (word === 'group') return { label, ...type, ...member, options: [], group: this.fields() };
    const options = this.withPseudoOptionsLast(optionList(tokens), word);
    tokens.endMember();
    return { label, ...type, ...member, options };
  }

  private mapType(): Pick<Field, 'keyType' | 'type'> {
    const { tokens } = this;
    tokens.expect('<');
    const keyType = tokens.word();
    if (!isScalar(keyType) || /bytes|float|double/.test(keyType))
      throw tokens.error(`a map's key cannot be ${keyType}`);
    tokens.expect(',');
    const type = tokens.word();
    tokens.expect('>');
    return { keyType, type };
  }

  private numbered(name: string): { name: string; number: number } {
    if (/^\d/.test(name)) throw this.tokens.error(`the name ${name} begins with a digit`);
    this.tokens.expect('=');
    return { name, number: this.tokens.integer() };
  }

  /** Confluent keeps `default` and `json_name` as text, and puts quotes around a default only if it is a string's. */
  private withPseudoOptionsLast(options: Option[], type: string): Option[] {
    const names = ['default', 'json_name'];
    const last = names.flatMap((name) => {
      const option = options.findLast((one) => one.name === name);
      if (!option) return [];
      const text = unquote(String(option.value));
      if (name === 'json_name' || type === 'string') return [{ ...option, value: quote(text) }];
      if (/^[\w.-]+$/.test(text)) return [{ ...option, value: text }];
      throw this.tokens.error(`Confluent's registry cannot take ${option.value} as a default of ${type}`);
    });
    return [...options.filter(({ name }) => !names.includes(name)), ...last];
  }

  private reserved(): Reservation[] {
    const ranges = this.ranges();
    this.tokens.endMember();
    return ranges;
  }

  private ranges(): Reservation[] {
    const all = [this.range()];
    while (this.tokens.skip(',')) all.push(this.range());
    return all;
  }

  private range(): Reservation {
    const { tokens } = this;
    if (tokens.isAtString) return tokens.string();
    const start = tokens.integer();
    if (/[,;[]/.test(tokens.peek())) return start;
    const end = tokens.word() === 'to' ? tokens.word() : '';
    if (!/^(max|-?\d+)$/.test(end)) throw tokens.error('a range is written as "1 to 5", or "1 to max"');
    return [start, end === 'max' ? MAX_NUMBER : Number(end)];
  }

  private enumeration(): Enum {
    const { tokens } = this;
    const read: Enum = { name: tokens.word(), options: [], reserved: [], values: [] };
    this.block((word) => {
      if (word === 'option') return read.options.push(optionStatement(tokens));
      if (word === 'reserved') return read.reserved.push(this.reserved());
      read.values.push({ ...this.numbered(word), options: optionList(tokens) });
      return tokens.endMember();
    });
    return read;
  }

  private service(): Service {
    const service: Service = { name: this.tokens.word(), options: [], methods: [] };
    this.block((word) =>
      word === 'rpc' ? service.methods.push(this.method()) : service.options.push(this.option(word)),
    );
    return service;
  }

  private method(): Method {
    const { tokens } = this;
    const [name, input] = [tokens.word(), this.payload()];
    if (tokens.word() !== 'returns') throw tokens.error('expected "returns"');
    const method: Method = { name, input, output: this.payload(), options: [] };
    if (!tokens.skip(';')) this.block((word) => method.options.push(this.option(word)));
    return method;
  }

  private payload(): Method['input'] {
    const { tokens } = this;
    tokens.expect('(');
    const word = tokens.word();
    const type = word === 'stream' ? tokens.word() : word;
    tokens.expect(')');
    return { type, isStream: word === 'stream' };
  }

  private option(word: string): Option {
    if (word !== 'option') throw this.tokens.error(`a service cannot hold ${word}`);
    return optionStatement(this.tokens);
  }
}
