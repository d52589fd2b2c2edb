import {
  camelCase,
  type EnumDescriptor,
  type FieldDescriptor,
  type FileDescriptor,
  type MessageDescriptor,
  type Options,
} from './descriptor.js';
import {
  type Declarations,
  type Enum,
  emptyMessage,
  type Field,
  fieldsOf,
  isScalar,
  type Message,
  type Option,
  type OptionValue,
  type Reservation,
  within,
} from './proto-file.js';
import type { Symbols } from './symbols.js';
import { unquote } from './tokens.js';

const META = /^\(\.?confluent\.\w+_meta\)$/;
const REPEATED = ['params', 'tags', 'rules', 'targets'];

/** It has full names, which clients need to build their types. */
export function toDescriptor(symbols: Symbols): FileDescriptor {
  const { file } = symbols;
  const fullName = (type: string, scope: string) => `.${symbols.require(type, scope).fullName}`;

  function typeOf(one: Field, scope: string): Pick<FieldDescriptor, 'type' | 'typeName'> {
    if (one.group) return { type: 'TYPE_GROUP', typeName: `.${within(scope, one.name)}` };
    if (one.keyType) return { type: 'TYPE_MESSAGE', typeName: `.${within(scope, entryName(one))}` };
    if (isScalar(one.type)) return { type: `TYPE_${one.type.toUpperCase()}` };
    const kind = symbols.require(one.type, scope).message ? 'MESSAGE' : 'ENUM';
    return { type: `TYPE_${kind}`, typeName: fullName(one.type, scope) };
  }

  function field(one: Field, scope: string): FieldDescriptor {
    const { default: defaultValue, jsonName, ...options } = optionsOf(one.options) ?? {};
    return {
      name: one.group ? one.name.toLowerCase() : one.name,
      number: one.number,
      label: `LABEL_${(one.keyType ? 'repeated' : (one.label ?? 'optional')).toUpperCase()}`,
      ...typeOf(one, scope),
      defaultValue: defaultValue?.toString(),
      jsonName: jsonName?.toString(),
      proto3Optional: (file.syntax === 'proto3' && one.label === 'optional') || undefined,
      options: Object.keys(options).length > 0 ? options : undefined,
    };
  }

  function message(one: Message, outer: string): MessageDescriptor {
    const scope = within(outer, one.name);
    const oneofs = one.oneofs.map(({ name }) => ({ name }));
    const fields = fieldsOf(one).map((each) => {
      const descriptor = field(each, scope);
      // Each optional field of proto3 has a oneof to itself, and those must come last.
      const index = descriptor.proto3Optional
        ? oneofs.push({ name: `_${each.name}` }) - 1
        : one.oneofs.findIndex((oneof) => oneof.fields.includes(each));
      return { ...descriptor, oneofIndex: index < 0 ? undefined : index };
    });
    return {
      name: one.name,
      field: fields,
      oneofDecl: oneofs,
      nestedType: [...one.messages, ...fieldsOf(one).flatMap(impliedMessage)].map((each) => message(each, scope)),
      ...contents(one, scope),
      ...reserved(one.reserved, 1),
      extensionRange: reserved(
        one.extensions.map(({ ranges }) => ranges),
        1,
      ).reservedRange,
    };
  }

  function contents(holder: Declarations, scope: string) {
    return {
      enumType: holder.enums.map(enumeration),
      extension: holder.extends.flatMap(({ extendee, fields }) =>
        fields.map((one) => ({ ...field(one, scope), extendee: fullName(extendee, scope) })),
      ),
      options: optionsOf(holder.options),
    };
  }

  return {
    name: 'default',
    package: file.package || undefined,
    syntax: file.syntax,
    dependency: [...file.imports, ...file.publicImports],
    publicDependency: file.publicImports.map((_, index) => file.imports.length + index),
    messageType: file.messages.map((one) => message(one, file.package)),
    ...contents(file, file.package),
    service: file.services.map(({ name, methods, options }) => ({
      name,
      options: optionsOf(options),
      method: methods.map((one) => ({
        name: one.name,
        inputType: fullName(one.input.type, file.package),
        outputType: fullName(one.output.type, file.package),
        clientStreaming: one.input.isStream || undefined,
        serverStreaming: one.output.isStream || undefined,
        options: optionsOf(one.options),
      })),
    })),
  };
}

const entryName = ({ name }: Field) => `${camelCase(`_${name}`)}Entry`;

/** The message that a map or a group stands for. */
function impliedMessage(field: Field): Message[] {
  if (field.group) return [{ ...emptyMessage(field.name), fields: [...field.group] }];
  if (!field.keyType) return [];
  const fields = [
    { label: undefined, type: field.keyType, name: 'key', number: 1, options: [] },
    { label: undefined, type: field.type, name: 'value', number: 2, options: [] },
  ];
  return [{ ...emptyMessage(entryName(field)), fields, options: [{ name: 'map_entry', path: [], value: 'true' }] }];
}

function enumeration(one: Enum): EnumDescriptor {
  const value = one.values.map(({ name, number, options }) => ({ name, number, options: optionsOf(options) }));
  return { name: one.name, value, ...reserved(one.reserved, 0), options: optionsOf(one.options) };
}

function reserved(statements: readonly Reservation[][], pastEnd: number) {
  const all = statements.flat();
  return {
    reservedRange: all
      .filter((one) => typeof one !== 'string')
      .map((one) => (typeof one === 'number' ? ([one, one] as const) : one))
      .map(([start, end]) => ({ start, end: end + pastEnd })),
    reservedName: all.filter((one) => typeof one === 'string'),
  };
}

/** Protobuf's own options, and Confluent's. */
function optionsOf(all: readonly Option[]): Options | undefined {
  const options: Options = {};
  for (const { name, path, value } of all) {
    if (!name.startsWith('(')) assign(options, name, value);
    if (!META.test(name)) continue;
    options.meta ??= {};
    const entries = path[0] ? [[path[0], value] as const] : value instanceof Map ? value : [];
    for (const [key, one] of entries) assign(options.meta as Options, key, one);
  }
  return Object.keys(options).length > 0 ? options : undefined;
}

function assign(options: Options, name: string, value: OptionValue): void {
  const key = camelCase(name);
  options[key] = REPEATED.includes(key) ? [options[key] ?? [], plain(value)].flat() : plain(value);
}

function plain(value: OptionValue): unknown {
  if (typeof value === 'string') return /^(true|false)$/.test(value) ? value === 'true' : unquote(value);
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries([...value].map(([key, one]) => [camelCase(key), plain(one)]));
}
