import {
  type Declarations,
  type Enum,
  type Field,
  MAX_NUMBER,
  type Message,
  type Method,
  type Option,
  type OptionValue,
  type ProtoFile,
  type Reservation,
  type Service,
} from './proto-file.js';

/** The text that Confluent serves, space for space. It has no comments, and its statements are grouped by kind. */
export function printProto(file: ProtoFile): string {
  const head = [file.syntax && `syntax = "${file.syntax}";`, file.package && `package ${file.package};`];
  const imports = [
    ...file.imports.map((name) => `import "${name}";`),
    ...file.publicImports.map((name) => `import public "${name}";`),
  ];
  const sections = [imports, statements(file.options), types(file), extensions(file), file.services.map(service)];
  return lines(head.filter((line): line is string => Boolean(line))) + paragraphs(sections, lines);
}

const lines = (all: readonly string[]) => all.map((line) => `${line}\n`).join('');
const indented = (all: readonly string[]) => lines(all.map((one) => `  ${one.replaceAll('\n', '\n  ')}`));
const paragraphs = (sections: readonly string[][], write: typeof lines) =>
  sections.map((section) => (section.length > 0 ? `\n${write(section)}` : '')).join('');
const block = (head: string, ...sections: string[][]) => `${head} {${paragraphs(sections, indented)}}`;

const types = ({ messages, enums }: Declarations) => [...messages.map(message), ...enums.map(enumeration)];
const extensions = (holder: Declarations) =>
  holder.extends.map(({ extendee, fields }) => block(`extend ${extendee}`, fields.map(field)));
const plain = (fields: readonly Field[]) => fields.filter(({ group }) => !group).map(field);
const groups = (fields: readonly Field[]) => fields.filter(({ group }) => group).map(field);

function message(one: Message): string {
  return block(
    `message ${one.name}`,
    reserved(one),
    statements(one.options),
    plain(one.fields),
    one.oneofs.map(({ name, options, fields }) =>
      block(`oneof ${name}`, statements(options), plain(fields), groups(fields)),
    ),
    groups(one.fields),
    one.extensions.map(({ ranges, options }) => `extensions ${spans(ranges)}${inBrackets(options)};`),
    extensions(one),
    types(one),
  );
}

function field({ label, type, keyType, name, number, options, group }: Field): string {
  const head = `${label ? `${label} ` : ''}${keyType ? `map<${keyType}, ${type}>` : type} ${name} = ${number}`;
  return group ? block(head, group.map(field)) : `${head}${inBrackets(options)};`;
}

function enumeration(one: Enum): string {
  const values = one.values.map(({ name, number, options }) => `${name} = ${number}${inBrackets(options)};`);
  return block(`enum ${one.name}`, [...reserved(one), ...statements(one.options), ...values]);
}

function service({ name, options, methods }: Service): string {
  const payload = ({ type, isStream }: Method['input']) => `(${isStream ? 'stream ' : ''}${type})`;
  const method = (one: Method) => {
    const head = `rpc ${one.name} ${payload(one.input)} returns ${payload(one.output)}`;
    return `${one.options.length > 0 ? block(head, statements(one.options)) : head};`;
  };
  return block(`service ${name}`, statements(options), methods.map(method));
}

const reserved = (holder: Message | Enum) => holder.reserved.map((ranges) => `reserved ${spans(ranges)};`);

function spans(ranges: readonly Reservation[]): string {
  const span = (one: Reservation) => {
    if (typeof one !== 'object') return typeof one === 'string' ? `"${one}"` : one;
    return `${one[0]} to ${one[1] < MAX_NUMBER ? one[1] : 'max'}`;
  };
  return ranges.map(span).join(', ');
}

const commas = (all: readonly string[]) => indented(all.map((one, at) => (at < all.length - 1 ? `${one},` : one)));
const list = (all: readonly string[]) => (all.length === 1 ? `[${all[0]}]` : `[\n${commas(all)}]`);
const statements = (options: readonly Option[]) => options.map((one) => `option ${assignment(one)};`);
const inBrackets = (options: readonly Option[]) => (options.length > 0 ? ` ${list(options.map(assignment))}` : '');

function assignment({ name, path, value }: Option): string {
  return `${[name, ...path].join('.')} = ${Array.isArray(value) ? list(value.map(optionValue)) : optionValue(value)}`;
}

function optionValue(value: OptionValue): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[\n${commas(value.map(optionValue))}]`;
  return `{\n${commas([...value].map(([key, inner]) => `${key}: ${optionValue(inner)}`))}}`;
}
