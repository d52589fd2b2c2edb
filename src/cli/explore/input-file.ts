import { statSync } from 'node:fs';
import { createScanner, type Node, parseTree } from 'jsonc-parser';
import type { NewRecord } from '../../api/handles/types.js';
import { printable } from '../../history/words.js';
import { readTextOf } from '../read-file.js';
import { UsageError } from '../usage-error.js';

const MOST_BYTES = 10 * 1024 * 1024;
const RECORD_FIELDS = ['key', 'value', 'headers', 'partition', 'timestamp'];
/** A dump of a topic has these too. */
const DUMP_FIELDS = ['topic', 'offset'];

/** One JSON value, and where it stands. */
interface Entry {
  readonly node: Node;
  /** The text that the node's offsets are in. */
  readonly text: string;
  fail(problem: string): UsageError;
}

/** JSON values one after another, or one list of them. Each is a record, or else each is a record's value. */
export function readInputFile(path: string): NewRecord[] {
  if (Number(statSync(path, { throwIfNoEntry: false })?.size) > MOST_BYTES)
    throw new UsageError(
      `--input: ${path} is over 10 MB. Each run reads all of it, so give a few records of each kind.`,
    );
  const entries = entriesIn(readTextOf('input', path), path);
  const [first] = entries;
  if (!first) throw new UsageError(`--input: ${path} has no record.`);
  const odd = entries.find((entry) => isRecord(entry) !== isRecord(first));
  if (odd) {
    const [is, others] = isRecord(odd) ? ['a record', 'bare values'] : ['a bare value', 'records'];
    throw odd.fail(`it is ${is}, after ${others}. Write each as {"key": …, "value": …}`);
  }
  return entries.map((entry) => (isRecord(entry) ? recordOf(entry) : { value: payloadOf(entry.node, entry.text) }));
}

function entriesIn(whole: string, path: string): Entry[] {
  const failAt = (offset: number) => (problem: string) =>
    new UsageError(`--input: ${path}, line ${whole.slice(0, offset).split(/\r\n?|\n/).length}: ${problem}.`);
  const values = spansOf(whole, 0, whole.length);
  const [start = 0, end = 0] = values[0] ?? [];
  const isList = values.length === 1 && whole[start] === '[' && whole[end - 1] === ']';
  return (isList ? spansOf(whole, start + 1, end - 1) : values).map(([from, to]) => {
    const [text, fail] = [whole.slice(from, to), failAt(from)];
    try {
      JSON.parse(text);
    } catch (error) {
      throw fail(`this is not JSON: ${printable((error as SyntaxError).message)}`);
    }
    return { node: parseTree(text) as Node, text, fail };
  });
}

/** Where each outermost value begins and ends. Commas and comments between them are passed over. */
function spansOf(text: string, from: number, to: number): [number, number][] {
  const spans: [number, number][] = [];
  const scanner = createScanner(text.slice(0, to), true);
  scanner.setPosition(from);
  for (let depth = 0; scanner.scan() && scanner.getTokenLength() > 0; ) {
    const [offset, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const [sign, open] = [String(text[offset]), depth > 0 ? spans.at(-1) : undefined];
    if (open) open[1] = end;
    else if (sign !== ',') spans.push([offset, end]);
    depth = Math.max(0, depth + Number('[{'.includes(sign)) - Number(']}'.includes(sign)));
  }
  return spans;
}

function fieldsOf(node: Node | undefined): Map<string, Node> {
  const properties = node?.type === 'object' ? (node.children ?? []) : [];
  return new Map(properties.map(({ children = [] }) => [children[0]?.value, children[1] as Node]));
}

function isRecord({ node }: Entry): boolean {
  const names = [...fieldsOf(node).keys()];
  return names.includes('value') && (names.includes('key') || names.every((name) => RECORD_FIELDS.includes(name)));
}

function recordOf({ node, text, fail }: Entry): NewRecord {
  const fields = fieldsOf(node);
  const unknown = [...fields.keys()].find((name) => ![...RECORD_FIELDS, ...DUMP_FIELDS].includes(name));
  if (unknown !== undefined)
    throw fail(`a record has no field "${unknown}". If all of this is its value, write {"value": …} around it`);
  const headers = fields.get('headers');
  if (headers && !['object', 'null'].includes(headers.type)) throw fail('"headers" must be an object');
  const whole = (name: string) => {
    const { type = 'null', value } = fields.get(name) ?? {};
    if (type === 'null') return undefined;
    if (Number.isSafeInteger(value) && value >= 0) return { [name]: value };
    throw fail(`"${name}" must be a whole number from 0 up`);
  };
  return {
    key: payloadOf(fields.get('key'), text),
    value: payloadOf(fields.get('value'), text),
    headers: Object.fromEntries([...fieldsOf(headers)].map(([name, value]) => [name, payloadOf(value, text) ?? ''])),
    ...whole('partition'),
    ...whole('timestamp'),
  };
}

/** Taken from the text, so that a long number keeps its digits. */
function payloadOf(node: Node | undefined, text: string): string | null {
  if (!node || node.type === 'null') return null;
  if (node.type === 'string') return node.value;
  const json = text.slice(node.offset, node.offset + node.length);
  return json.replace(/("(?:\\.|[^"\\])*")|\s+/g, (_, quoted = '') => quoted);
}
