import { lazily } from '../../../base/lazily.js';
import { builtInFiles } from './built-ins.js';
import { type Declarations, type Field, type Message, mapEntryOf, type ProtoFile, within } from './proto-file.js';

/** A message, an enum or an extension, with where it is declared. */
export interface Declared {
  readonly fullName: string;
  readonly file: ProtoFile;
  readonly message?: Message;
  readonly extension?: Field;
}

type Table = Record<'types' | 'extensions', Map<string, Declared>>;

const builtIns = lazily(() => tableOf(builtInFiles()));

/** What a file's names can mean. To Confluent that is all in its references and the built-in files, imported or not. */
export class Symbols {
  private readonly own: Table;

  constructor(
    readonly file: ProtoFile,
    dependencies: readonly ProtoFile[],
  ) {
    this.own = tableOf([...dependencies, file]);
  }

  /** Searches from `scope` outwards. */
  find(name: string, scope: string, among: keyof Table = 'types'): Declared | undefined {
    const parts = scope && !name.startsWith('.') ? scope.split('.') : [];
    for (let depth = parts.length; depth >= 0; depth--) {
      const fullName = [...parts.slice(0, depth), name.replace(/^\./, '')].join('.');
      const mayBeBuiltIn = /^(google|confluent)\./.test(fullName);
      const found = this.own[among].get(fullName) ?? (mayBeBuiltIn ? builtIns()[among].get(fullName) : undefined);
      if (found) return found;
    }
    return undefined;
  }

  require(name: string, scope: string): Declared {
    const found = this.find(name, scope);
    if (!found) throw new Error(`the type ${name} is not in the schema or its references, nor built in`);
    return found;
  }

  /** The field as a map, if its type is a map's entry. */
  folded(field: Field, scope: string): Field {
    const message = field.keyType ? undefined : this.find(field.type, scope)?.message;
    const entry = message && mapEntryOf(message);
    return entry ? { ...field, ...entry } : field;
  }
}

function tableOf(files: readonly ProtoFile[]): Table {
  const table: Table = { types: new Map(), extensions: new Map() };
  function add(file: ProtoFile, holder: Declarations, scope: string): void {
    const note = (among: keyof Table, name: string, rest?: Partial<Declared>) =>
      table[among].set(within(scope, name), { fullName: within(scope, name), file, ...rest });
    for (const { name } of holder.enums) note('types', name);
    for (const extension of holder.extends.flatMap(({ fields }) => fields)) {
      note('extensions', extension.name, { extension });
    }
    for (const message of holder.messages) {
      note('types', message.name, { message });
      add(file, message, within(scope, message.name));
    }
  }
  for (const file of files) add(file, file, file.package);
  return table;
}
