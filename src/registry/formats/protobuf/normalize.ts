import {
  type Declarations,
  type Enum,
  type Field,
  isScalar,
  type Message,
  type Method,
  mapEntryOf,
  type Option,
  type OptionValue,
  type ProtoFile,
  type Reservation,
  within,
} from './proto-file.js';
import type { Symbols } from './symbols.js';

const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);
const byNumber = (a: { number: number }, b: { number: number }) => a.number - b.number;
const distinct = (names: readonly string[]) => [...new Set(names)].sort();

/** One spelling for a file: full names, and all sorted but its types. Throws where a type is unknown. */
export function normalized(symbols: Symbols): ProtoFile {
  const { file } = symbols;
  const fullName = (type: string, scope: string) => `.${symbols.require(type, scope).fullName}`;

  function options(all: readonly Option[], scope: string): Option[] {
    const merged: Option[] = [];
    for (const option of all) {
      const known = /^\(.*\)$/.test(option.name) && symbols.find(option.name.slice(1, -1), scope, 'extensions');
      if (!known) {
        merged.push(option);
        continue;
      }
      const name = `(${known.fullName})`;
      const value = option.path.reduceRight<OptionValue>((inner, step) => new Map([[step, inner]]), option.value);
      const at = known.extension?.label === 'repeated' ? -1 : merged.findIndex((other) => other.name === name);
      merged[at < 0 ? merged.length : at] = { name, path: [], value: merge(merged[at]?.value, value) };
    }
    const bare = ({ name }: Option) => name.replace(/[()]/g, '');
    return merged
      .map((option) => ({ ...option, value: normalValue(option.value) }))
      .sort((a, b) => compareText(bare(a), bare(b)));
  }

  function field(given: Field, scope: string): Field {
    if (given.group) return { ...given, group: fields(given.group, scope) };
    const one = { ...symbols.folded(given, scope), options: options(given.options, scope) };
    if (!one.keyType) return { ...one, type: isScalar(one.type) ? one.type : fullName(one.type, scope) };
    // The type of a map's values need not be known.
    return { ...one, label: undefined, type: symbols.find(one.type, scope) ? fullName(one.type, scope) : one.type };
  }

  const fields = (all: readonly Field[], scope: string) => all.map((one) => field(one, scope)).sort(byNumber);

  function declarations(holder: Declarations, scope: string): Declarations {
    const extended = new Map<string, Field[]>();
    for (const one of holder.extends.filter((each) => each.fields.length > 0)) {
      const extendee = fullName(one.extendee, scope);
      extended.set(extendee, [...(extended.get(extendee) ?? []), ...one.fields]);
    }
    return {
      options: options(holder.options, scope),
      messages: holder.messages.filter((one) => !mapEntryOf(one)).map((one) => message(one, within(scope, one.name))),
      enums: holder.enums.map((one) => enumeration(one, within(scope, one.name))),
      extends: [...extended].map(([extendee, all]) => ({ extendee, fields: fields(all, scope) })),
    };
  }

  function message(one: Message, scope: string): Message {
    return {
      ...declarations(one, scope),
      name: one.name,
      fields: fields(one.fields, scope),
      oneofs: one.oneofs
        .filter((oneof) => oneof.fields.length > 0)
        .map((oneof) => ({ ...oneof, options: options(oneof.options, scope), fields: fields(oneof.fields, scope) }))
        .sort((a, b) => byNumber(a.fields[0] as Field, b.fields[0] as Field)),
      reserved: singly(one.reserved),
      extensions: one.extensions
        .flatMap((each) => singly([each.ranges]).map((ranges) => ({ ranges, options: options(each.options, scope) })))
        .sort((a, b) => byStart(a.ranges, b.ranges)),
    };
  }

  function enumeration(one: Enum, scope: string): Enum {
    const values = one.values
      .map((value) => ({ ...value, options: options(value.options, scope) }))
      .sort((a, b) => byNumber(a, b) || compareText(a.name, b.name));
    return { name: one.name, options: options(one.options, scope), reserved: singly(one.reserved), values };
  }

  const payload = (one: Method['input']) => ({ ...one, type: fullName(one.type, file.package) });
  const method = (one: Method): Method => ({
    name: one.name,
    input: payload(one.input),
    output: payload(one.output),
    options: options(one.options, file.package),
  });
  return {
    ...declarations(file, file.package),
    syntax: file.syntax === 'proto3' ? file.syntax : undefined,
    package: file.package,
    imports: distinct(file.imports),
    publicImports: distinct(file.publicImports),
    services: file.services.map((one) => ({
      name: one.name,
      options: options(one.options, file.package),
      methods: one.methods.map(method),
    })),
  };
}

function singly(statements: readonly Reservation[][]): Reservation[][] {
  return statements
    .flat()
    .map((one) => [typeof one === 'object' && one[0] === one[1] ? one[0] : one])
    .sort(byStart);
}

/** Names come last. */
function byStart([a = 0]: readonly Reservation[], [b = 0]: readonly Reservation[]): number {
  const start = (one: Reservation) => (typeof one === 'string' ? 2 ** 31 : typeof one === 'number' ? one : one[0]);
  return start(a) - start(b) || compareText(String(a), String(b));
}

function merge(earlier: OptionValue | undefined, later: OptionValue): OptionValue {
  if (!(earlier instanceof Map && later instanceof Map)) return later;
  const merged = new Map(earlier);
  for (const [key, value] of later) {
    const known = merged.get(key);
    merged.set(key, known === undefined ? value : [...new Set([known, value].flat())]);
  }
  return merged;
}

function normalValue(value: OptionValue): OptionValue {
  if (typeof value === 'string') return normalNumber(value);
  if (Array.isArray(value)) return value.map(normalValue);
  const single = (one: OptionValue) => (Array.isArray(one) && one.length === 1 ? (one[0] as OptionValue) : one);
  const entries = [...value].filter(([, one]) => !Array.isArray(one) || one.length > 0);
  return new Map(entries.sort(([a], [b]) => compareText(a, b)).map(([key, one]) => [key, normalValue(single(one))]));
}

/** In decimal, with at most three places. */
function normalNumber(word: string): string {
  if (/^0x[\da-f]+$/i.test(word)) return String(BigInt(word));
  if (/^0[0-7]+$/.test(word)) return String(BigInt(`0o${word}`));
  return /^-?\d+(\.\d*|(\.\d*)?e-?\d+)$/i.test(word) ? String(Number(Number(word).toFixed(3))) : word;
}
