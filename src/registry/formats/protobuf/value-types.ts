import type { Root } from 'protobufjs';
import { protobuf } from './library.js';
import { printProto } from './print.js';
import { type Declarations, type Field, isScalar, type Message, type ProtoFile, within } from './proto-file.js';
import type { Symbols } from './symbols.js';

/** The types with which protobufjs writes and reads a file's messages, with fields in camel case. */
export function valueTypes(symbols: Symbols): Root {
  const { Root, parse } = protobuf();
  const needed = new Set<ProtoFile>([symbols.file]);

  function field(given: Field, scope: string): Field {
    if (given.group) return { ...given, group: given.group.map((one) => field(one, scope)) };
    const one = symbols.folded(given, scope);
    const declared = isScalar(one.type) ? undefined : symbols.require(one.type, scope);
    if (declared) needed.add(declared.file);
    return {
      ...one,
      label: one.keyType ? undefined : one.label,
      type: declared ? `.${declared.fullName}` : one.type,
      options: one.options.filter(({ name }) => name === 'default' || name === 'packed'),
    };
  }

  /** Only what bears on the wire, of what is not declared again by another file. */
  function declarations(file: ProtoFile, holder: Declarations, scope: string): Declarations {
    const isOwn = ({ name }: { name: string }) => symbols.find(`.${within(scope, name)}`, '')?.file === file;
    const message = (one: Message): Message => {
      const inner = within(scope, one.name);
      const fields = (all: readonly Field[]) => all.map((each) => field(each, inner));
      const oneofs = one.oneofs.map(({ name, fields: all }) => ({ name, options: [], fields: fields(all) }));
      const nested = declarations(file, one, inner);
      return { ...nested, name: one.name, fields: fields(one.fields), oneofs, reserved: [], extensions: [] };
    };
    const enums = holder.enums.filter(isOwn).map(({ name, values }) => ({
      name,
      options: [{ name: 'allow_alias', path: [], value: 'true' }],
      reserved: [],
      values: values.map((value) => ({ ...value, options: [] })),
    }));
    return { options: [], extends: [], enums, messages: holder.messages.filter(isOwn).map(message) };
  }

  const root = new Root();
  for (const file of needed) {
    const bare = { ...file, ...declarations(file, file, file.package), imports: [], publicImports: [], services: [] };
    parse(printProto(bare), root);
  }
  root.resolveAll();
  return root;
}
