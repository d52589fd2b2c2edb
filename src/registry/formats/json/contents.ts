import type { Problem } from '../format.js';
import { upperSnake } from './bounds.js';
import { javaPattern } from './java-pattern.js';
import type { Shape } from './shape.js';

/** Compares two shapes, and puts `path` before the paths of their problems. */
export type Compare = (reader: Shape, writer: Shape, path: string) => Problem[];

type Members = 'Properties' | 'Items';

/** How a schema treats what it does not list: `undefined` lets anything in. */
interface Rest {
  readonly isOpen: boolean;
  readonly shape: Shape | undefined;
}

/** A property by its name, or an item of a tuple by its index. */
interface Slot {
  readonly noun: 'PROPERTY' | 'ITEM';
  readonly path: string;
  readonly read: Shape | undefined;
  readonly written: Shape | undefined;
  readonly readerRest: Rest;
  readonly writerRest: Rest;
  /** How Confluent's name for its addition to an open content model begins. */
  readonly prefix: string;
}

export function objectProblems(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const requires = (shape: Shape, name: string) => shape.required?.includes(name);
  const problems = [...new Set([writer, reader].flatMap(({ properties }) => [...(properties?.keys() ?? [])]))].flatMap(
    (name) => {
      const property = reader.properties?.get(name);
      const isRequired = property !== undefined && requires(reader, name);
      const hasDefault = property?.hasDefault;
      const slot: Slot = {
        noun: 'PROPERTY',
        path: `/properties/${name}`,
        read: property,
        written: writer.properties?.get(name),
        readerRest: restOfObject(reader, name),
        writerRest: restOfObject(writer, name),
        prefix: isRequired ? `REQUIRED_PROPERTY${hasDefault ? '_WITH_DEFAULT' : ''}` : 'OPTIONAL_PROPERTY',
      };
      const found = slotProblems(slot, compare);
      if (!isRequired || hasDefault || (slot.written ? requires(writer, name) : slot.writerRest.isOpen)) return found;
      const kind = slot.written ? 'REQUIRED_ATTRIBUTE_ADDED' : 'REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL';
      const cause = `${name} is required in the reader and has no default, but the writer does not require it`;
      return [...found, { kind, path: slot.written ? `/required/${name}` : slot.path, cause }];
    },
  );
  return [
    ...problems,
    ...restProblems('Properties', reader, writer, compare),
    ...dependencyProblems(reader, writer, compare),
  ];
}

export function arrayProblems(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const problems = reader.items && writer.items ? compare(reader.items, writer.items, '/items') : [];
  if (reader.items && !writer.items) {
    problems.push({
      kind: 'SCHEMA_ADDED',
      path: '/items',
      cause: 'the reader has a schema for items, and the writer none',
    });
  }
  const [read = [], written = []] = [reader.tuple, writer.tuple];
  for (let index = 0; index < Math.max(read.length, written.length); index++) {
    const slot: Slot = {
      noun: 'ITEM',
      path: `/items/${index}`,
      read: read[index],
      written: written[index],
      readerRest: restOf(reader, 'Items'),
      writerRest: restOf(writer, 'Items'),
      prefix: 'ITEM',
    };
    problems.push(...slotProblems(slot, compare));
  }
  return [...problems, ...restProblems('Items', reader, writer, compare)];
}

const unevaluated = ({ extras }: Shape, of: Members) => extras?.[`unevaluated${of}`] as Shape | undefined;

function restOf(holder: Shape, of: Members): Rest {
  if (holder.rest !== undefined) return { isOpen: false, shape: holder.rest || undefined };
  const shape = unevaluated(holder, of);
  const isOpen = !shape || shape.kind === 'anything';
  return { isOpen, shape: isOpen || shape.kind === 'nothing' ? undefined : shape };
}

function restOfObject(object: Shape, name: string): Rest {
  const patterns = [...(object.patternProperties ?? [])];
  const match = patterns.find(([pattern]) => javaPattern(pattern).test(name));
  if (match) return { isOpen: false, shape: match[1] };
  const rest = restOf(object, 'Properties');
  return { ...rest, isOpen: rest.isOpen && patterns.length === 0 };
}

function slotProblems(
  { noun, path, read, written, readerRest, writerRest, prefix }: Slot,
  compare: Compare,
): Problem[] {
  if (read && written) return compare(read, written, path);
  const uncovered = (change: string, problems: Problem[]) => {
    const cause = 'only one schema lists it, and what the other allows in its place does not fit';
    const kind = `${noun}_${change}_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL`;
    return problems.length === 0 ? [] : [...problems, { kind, path, cause }];
  };
  if (read) {
    if (writerRest.shape) return uncovered('ADDED', compare(read, writerRest.shape, path));
    if (!writerRest.isOpen || read.kind === 'anything') return [];
    const cause = 'the reader constrains it, but the writer has an open content model and allows anything there';
    return [{ kind: `${prefix}_ADDED_TO_OPEN_CONTENT_MODEL`, path, cause }];
  }
  if (!written || readerRest.isOpen) return [];
  if (readerRest.shape) return uncovered('REMOVED', compare(readerRest.shape, written, path));
  const cause = 'the writer has it, but the reader has a closed content model without it';
  return written.kind === 'nothing' ? [] : [{ kind: `${noun}_REMOVED_FROM_CLOSED_CONTENT_MODEL`, path, cause }];
}

function restProblems(of: Members, reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const check = (keyword: string, read: Shape['rest'], written: Shape['rest']): Problem[] => {
    if (read === undefined || written === false) return [];
    if (read && written) return compare(read, written, `/${keyword}`);
    const kind = `${upperSnake(keyword)}_${read ? 'NARROWED' : 'REMOVED'}`;
    return [{ kind, path: `/${keyword}`, cause: `the reader allows fewer ${keyword} than the writer` }];
  };
  const [read, written] = [reader, writer].map((holder) => {
    const shape = unevaluated(holder, of);
    return shape?.kind === 'nothing' ? false : shape;
  });
  const wasOpen = written && written.kind === 'anything' && !(read && read.kind === 'anything');
  return [
    ...check(`additional${of}`, reader.rest, writer.rest),
    ...check(`unevaluated${of}`, read, wasOpen ? undefined : written),
  ];
}

function dependencyProblems(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const problem = (name: string, change: string) => {
    const cause = `the reader demands more than the writer where ${name} is present`;
    return [{ kind: `DEPENDENCY_${change}`, path: `/dependencies/${name}`, cause }];
  };
  const lists = [...(reader.dependentRequired ?? [])].flatMap(([name, read]) => {
    const written = writer.dependentRequired?.get(name);
    if (!written) return problem(name, 'ARRAY_ADDED');
    if (read.every((each) => written.includes(each))) return [];
    return problem(name, written.every((each) => read.includes(each)) ? 'ARRAY_EXTENDED' : 'ARRAY_CHANGED');
  });
  const schemas = [...(reader.dependentSchemas ?? [])].flatMap(([name, read]) => {
    const written = writer.dependentSchemas?.get(name);
    return written ? compare(read, written, `/dependencies/${name}`) : problem(name, 'SCHEMA_ADDED');
  });
  return [...lists, ...schemas];
}
