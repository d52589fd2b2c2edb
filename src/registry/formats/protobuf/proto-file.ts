/** A `.proto` file as it was written, but for comments and spacing. */

/** A string is a word, a number, or text in its quotes. */
export type OptionValue = string | OptionValue[] | Map<string, OptionValue>;

export interface Option {
  /** `(shop.rule).min` has the name `(shop.rule)` and the path `['min']`. */
  readonly name: string;
  readonly path: readonly string[];
  readonly value: OptionValue;
}

export interface Field {
  readonly label: string | undefined;
  /** Of a map, the type of its values. */
  readonly type: string;
  readonly keyType?: string;
  readonly name: string;
  readonly number: number;
  readonly options: readonly Option[];
  /** A group has no type, but fields. */
  readonly group?: readonly Field[];
}

/** A name, a number, or a range of which both ends count. */
export type Reservation = string | number | readonly [number, number];

export interface Oneof {
  readonly name: string;
  readonly options: Option[];
  readonly fields: Field[];
}

export interface Enum {
  readonly name: string;
  readonly options: Option[];
  readonly reserved: Reservation[][];
  readonly values: Pick<Field, 'name' | 'number' | 'options'>[];
}

/** What both a file and a message can hold. */
export interface Declarations {
  readonly options: Option[];
  readonly messages: Message[];
  readonly enums: Enum[];
  readonly extends: { readonly extendee: string; readonly fields: Field[] }[];
}

export interface Message extends Declarations {
  readonly name: string;
  readonly fields: Field[];
  readonly oneofs: Oneof[];
  readonly reserved: Reservation[][];
  readonly extensions: { readonly ranges: Reservation[]; readonly options: Option[] }[];
}

export interface Method {
  readonly name: string;
  readonly input: { readonly type: string; readonly isStream: boolean };
  readonly output: Method['input'];
  readonly options: Option[];
}

export interface Service {
  readonly name: string;
  readonly options: Option[];
  readonly methods: Method[];
}

export interface ProtoFile extends Declarations {
  syntax: string | undefined;
  package: string;
  readonly imports: string[];
  readonly publicImports: string[];
  readonly services: Service[];
}

export const MAX_NUMBER = 2 ** 29 - 1;

const SCALAR = /^(bool|bytes|string|float|double|([su]?int|s?fixed)(32|64))$/;
export const isScalar = (type: string) => SCALAR.test(type);

export const within = (scope: string, name: string) => (scope ? `${scope}.${name}` : name);
export const fieldsOf = ({ fields, oneofs }: Message) => [...fields, ...oneofs.flatMap((oneof) => oneof.fields)];

export function emptyMessage(name: string): Message {
  return {
    name,
    fields: [],
    oneofs: [],
    reserved: [],
    extensions: [],
    options: [],
    messages: [],
    enums: [],
    extends: [],
  };
}

export function emptyFile(): ProtoFile {
  const declarations = { options: [], messages: [], enums: [], extends: [] };
  return { syntax: undefined, package: '', imports: [], publicImports: [], services: [], ...declarations };
}

/** The key and value of a message that stands for a map, as in a descriptor. */
export function mapEntryOf({ options, fields }: Message): { keyType: string; type: string } | undefined {
  if (!options.some(({ name, value }) => name === 'map_entry' && value === 'true')) return undefined;
  const [key, value] = ['key', 'value'].map((name) => fields.find((field) => field.name === name));
  return key && value && { keyType: key.type, type: value.type };
}
