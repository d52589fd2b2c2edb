import type { Problem } from '../format.js';
import { type Field, isScalar, type Message, mapEntryOf, within } from './proto-file.js';
import type { Declared, Symbols } from './symbols.js';

/** Scalars that are alike on the wire. An enum is an `int32`. */
const INTERCHANGEABLE = [
  ['int32', 'int64', 'uint32', 'uint64', 'bool'],
  ['sint32', 'sint64'],
  ['string', 'bytes'],
  ['fixed32', 'sfixed32'],
  ['fixed64', 'sfixed64'],
];

/** Where two messages are: their full names, and the path for a problem. */
interface Place {
  readonly read: string;
  readonly written: string;
  readonly path: string;
}

/**
 * Where the reader would misread the writer's messages, by Confluent's rules. Paths end in a field's number.
 * Those rules compare a field only with one in the same oneof or, like it, in none.
 */
export function protobufProblems(reader: Symbols, writer: Symbols): Problem[] {
  const problems: Problem[] = [];
  const compared = new Set<string>();
  const report = (kind: string, path: string, cause: string) => void problems.push({ kind, path, cause });

  function compareNested(read: readonly Message[], written: readonly Message[], outer: Place): void {
    for (const message of written) {
      const { name } = message;
      const counterpart = read.findLast((other) => other.name === name);
      const path = `${outer.path}/${name}`;
      const place = { read: within(outer.read, name), written: within(outer.written, name), path };
      if (counterpart) compareMessages(counterpart, message, place);
      else if (!mapEntryOf(message)) {
        report('MESSAGE_REMOVED', path, `the message ${name} of the writer is missing in the reader`);
      }
    }
  }

  function compareMessages(read: Message, written: Message, place: Place): void {
    const [readFields, writtenFields] = [byNumber(read.fields), byNumber(written.fields)];
    const writtenInOneofs = byNumber(written.oneofs.flatMap(({ fields }) => fields));
    for (const oneof of read.oneofs) {
      const path = `${place.path}/${oneof.name}`;
      const members = byNumber(oneof.fields);
      const moved = [...members.values()].filter(({ number }) => writtenFields.delete(number));
      const kept = [...members.values()].filter((one) => !moved.includes(one) && writtenInOneofs.has(one.number));
      if (moved.length > 0 && moved.length + kept.length > 1) {
        const names = [...moved, ...kept].map(({ name }) => name).join(', ');
        const kind = moved.length > 1 ? 'MULTIPLE_FIELDS_MOVED_TO_ONEOF' : 'FIELD_MOVED_TO_EXISTING_ONEOF';
        report(kind, path, `${names} exclude each other in the reader, but not in the writer`);
      }
      for (const [number, field] of byNumber(
        written.oneofs.findLast(({ name }) => name === oneof.name)?.fields ?? [],
      )) {
        const [counterpart, here] = [members.get(number), `${path}/${number}`];
        if (counterpart) compareFields(counterpart, field, { ...place, path: here });
        else report('ONEOF_FIELD_REMOVED', here, `${field.name} is in the oneof in the writer, but not in the reader`);
      }
    }
    for (const number of new Set([...writtenFields.keys(), ...readFields.keys()])) {
      const [ours, theirs, path] = [readFields.get(number), writtenFields.get(number), `${place.path}/${number}`];
      if (ours && theirs) compareFields(ours, theirs, { ...place, path });
      else if (ours?.label === 'required') {
        report('REQUIRED_FIELD_ADDED', path, `the required field ${ours.name} of the reader is missing in the writer`);
      } else if (theirs?.label === 'required') {
        const cause = `the required field ${theirs.name} of the writer is missing in the reader`;
        report('REQUIRED_FIELD_REMOVED', path, cause);
      }
    }
    compareNested(read.messages, written.messages, place);
  }

  function compareFields(ours: Field, theirs: Field, place: Place): void {
    const [read, written] = [reader.folded(ours, place.read), writer.folded(theirs, place.written)];
    const differs = (kind: string) =>
      report(
        kind,
        place.path,
        `${read.name} is ${describe(read)} in the reader, and ${describe(written)} in the writer`,
      );
    const [readType, writtenType] = [reader.find(read.type, place.read), writer.find(written.type, place.written)];
    const [readScalar, writtenScalar] = [scalarOf(read.type, readType), scalarOf(written.type, writtenType)];
    if (!read.keyType !== !written.keyType || !readScalar !== !writtenScalar) differs('FIELD_KIND_CHANGED');
    else if (familyOf(read.keyType) !== familyOf(written.keyType) || readScalar !== writtenScalar) {
      differs('FIELD_SCALAR_KIND_CHANGED');
    } else if (readScalar) {
      const isRelabelled = !read.keyType && read.label && written.label && read.label !== written.label;
      if (isRelabelled && readScalar !== 'string') differs('FIELD_NUMERIC_LABEL_CHANGED');
    } else if (!readType || !writtenType) {
      if (read.type !== written.type) differs('FIELD_NAMED_TYPE_CHANGED');
    } else if (localName(readType) !== localName(writtenType)) differs('FIELD_NAMED_TYPE_CHANGED');
    else if (readType.file !== reader.file || writtenType.file !== writer.file) compareImported(readType, writtenType);
  }

  function compareImported(read: Declared, written: Declared): void {
    const pair = `${read.fullName} ${written.fullName}`;
    if (compared.has(pair) || !read.message || !written.message) return;
    compared.add(pair);
    const path = `#/${localName(read).replaceAll('.', '/')}`;
    compareMessages(read.message, written.message, { read: read.fullName, written: written.fullName, path });
  }

  const [read, written] = [reader.file.package, writer.file.package];
  if (read !== written) {
    report('PACKAGE_CHANGED', '#/', `the package is "${read}" in the reader, and "${written}" in the writer`);
  }
  compareNested(reader.file.messages, writer.file.messages, { read, written, path: '#' });
  return problems;
}

/** Confluent does not compare groups. */
const byNumber = (fields: readonly Field[]) =>
  new Map(fields.filter(({ group }) => !group).map((field) => [field.number, field]));
const familyOf = (scalar = '') => INTERCHANGEABLE.find((family) => family.includes(scalar))?.[0] ?? scalar;
const localName = ({ fullName, file }: Declared) => (file.package ? fullName.slice(file.package.length + 1) : fullName);

function scalarOf(type: string, declared: Declared | undefined): string | undefined {
  return isScalar(type) ? familyOf(type) : declared && !declared.message ? 'int32' : undefined;
}

function describe({ label = '', keyType, type }: Field): string {
  return keyType ? `map<${keyType}, ${type}>` : `${label} ${type}`.trim();
}
