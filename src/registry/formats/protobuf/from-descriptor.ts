import { isJsonObject } from '../json-text.js';
import type {
  EnumDescriptor,
  FieldDescriptor,
  FileDescriptor,
  MessageDescriptor,
  Options,
  Range,
} from './descriptor.js';
import type { Declarations, Enum, Field, Message, Option, OptionValue, ProtoFile, Reservation } from './proto-file.js';
import { quote } from './tokens.js';

/** Confluent's order, which is by number but for these. */
const FILE_OPTIONS_FIRST = [
  'javaPackage',
  'javaOuterClassname',
  'javaMultipleFiles',
  'javaGenerateEqualsAndHash',
  'javaStringCheckUtf8',
];
const ENUM_VALUED = /^(optimizeFor|ctype|jstype|retention|targets|features|idempotencyLevel)$/;

/** The file that a descriptor stands for. A map stays a repeated entry, as Confluent leaves it. */
export function fromDescriptor(file: FileDescriptor): ProtoFile {
  const isProto3 = file.syntax === 'proto3';

  function field(one: FieldDescriptor): Field {
    const { label = 'LABEL_OPTIONAL', type = '', defaultValue, jsonName } = one;
    const options = optionsOf(one.options, 'field');
    if (defaultValue !== undefined && !isProto3)
      options.push({ name: 'default', path: [], value: quote(defaultValue) });
    if (jsonName !== undefined) options.push({ name: 'json_name', path: [], value: quote(jsonName) });
    const hasLabel = one.proto3Optional || label === 'LABEL_REPEATED' || (!isProto3 && one.oneofIndex === undefined);
    return {
      label: hasLabel ? label.slice('LABEL_'.length).toLowerCase() : undefined,
      type: one.typeName || type.slice('TYPE_'.length).toLowerCase(),
      name: one.name,
      number: one.number,
      options,
    };
  }

  function declarations(
    holder: FileDescriptor | MessageDescriptor,
    messages: MessageDescriptor[] = [],
  ): Omit<Declarations, 'options'> {
    const { enumType = [], extension = [] } = holder;
    return {
      messages: messages.map(message),
      enums: enumType.map(enumeration),
      extends: [...new Set(extension.map(({ extendee }) => String(extendee)))].map((extendee) => ({
        extendee,
        fields: extension.filter((one) => one.extendee === extendee).map(field),
      })),
    };
  }

  function message(one: MessageDescriptor): Message {
    const fieldsIn = (oneof?: number) =>
      (one.field ?? []).filter((each) => (each.proto3Optional ? undefined : each.oneofIndex) === oneof).map(field);
    return {
      ...declarations(one, one.nestedType),
      name: one.name,
      options: optionsOf(one.options, 'message'),
      fields: fieldsIn(),
      oneofs: (one.oneofDecl ?? [])
        .map(({ name }, index) => ({ name, options: [], fields: fieldsIn(index) }))
        .filter(({ fields }) => fields.length > 0),
      reserved: reserved(one, 1),
      extensions: (one.extensionRange ?? []).map((range) => ({ ranges: [span(range, 1)], options: [] })),
    };
  }

  const { dependency = [], publicDependency = [], weakDependency = [] } = file;
  return {
    ...declarations(file, file.messageType),
    syntax: isProto3 || file.syntax === 'proto2' ? file.syntax : undefined,
    package: file.package ?? '',
    imports: dependency.filter((_, at) => !publicDependency.includes(at) && !weakDependency.includes(at)),
    publicImports: dependency.filter((_, at) => publicDependency.includes(at)),
    options: optionsOf({ ...Object.fromEntries(FILE_OPTIONS_FIRST.map((key) => [key, []])), ...file.options }, 'file'),
    services: (file.service ?? []).map(({ name, method = [], options }) => ({
      name,
      options: optionsOf(options),
      methods: method.map((one) => ({
        name: one.name,
        input: { type: one.inputType, isStream: one.clientStreaming === true },
        output: { type: one.outputType, isStream: one.serverStreaming === true },
        options: optionsOf(one.options),
      })),
    })),
  };
}

function enumeration(one: EnumDescriptor): Enum {
  const values = (one.value ?? []).map(({ name, number = 0, options }) => ({
    name,
    number,
    options: optionsOf(options, 'enum_value'),
  }));
  return { name: one.name, options: optionsOf(one.options, 'enum'), reserved: reserved(one, 0), values };
}

function reserved({ reservedRange = [], reservedName = [] }: MessageDescriptor | EnumDescriptor, pastEnd: number) {
  return [...reservedRange.map((range) => span(range, pastEnd)), ...reservedName].map((one) => [one]);
}

function span({ start, end }: Range, pastEnd: number): Reservation {
  return end - pastEnd === start ? start : [start, end - pastEnd];
}

const snakeCase = (name: string) => name.replace(/[A-Z]/g, '_$&').toLowerCase();

function optionsOf(options: Options = {}, holder = ''): Option[] {
  return Object.entries(options).flatMap(([key, values]) => {
    const name = key === 'meta' ? `(confluent.${holder}_meta)` : snakeCase(key);
    return [values].flat().map((value) => ({ name, path: [], value: optionValue(value, ENUM_VALUED.test(key)) }));
  });
}

function optionValue(value: unknown, isEnum: boolean): OptionValue {
  if (Array.isArray(value)) return value.map((one) => optionValue(one, isEnum));
  if (!isJsonObject(value)) return typeof value === 'string' && !isEnum ? quote(value) : String(value);
  return new Map(Object.entries(value).map(([key, one]) => [snakeCase(key), optionValue(one, isEnum)]));
}
