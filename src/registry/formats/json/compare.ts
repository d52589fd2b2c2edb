import type { Problem } from '../format.js';
import { tightenedKeywords } from './bounds.js';
import { arrayProblems, type Compare, objectProblems } from './contents.js';
import { distinctParts, isCombined, type Shape } from './shape.js';

/** A definition that is used in many places would otherwise be reported in each. */
const MAX_PROBLEMS = 20;

type Verdicts = Map<Shape, Map<Shape, Problem[]>>;

/** Where the reader turns down what the writer allows, by the rules of Confluent's strict policy. */
export function jsonProblems(reader: Shape, writer: Shape): Problem[] {
  // A pair that is met again within itself is trusted. If it then fails, what relied on it is judged again.
  const failed: Verdicts = new Map();
  for (;;) {
    const verdicts: Verdicts = new Map([...failed].map(([shape, known]) => [shape, new Map(known)]));
    let hasNewFailure = false;
    // Confluent does not look again at a schema of the writer while it is within it.
    const entered = new Set<Shape>();
    const compare: Compare = (given, earlier, path) => {
      const [read, written] = [given.target?.() ?? given, earlier.target?.() ?? earlier];
      const isAlike = read.kind === written.kind || (isCombined(read) && isCombined(written));
      if (isAlike && entered.has(written)) return [];
      let problems = verdicts.get(read)?.get(written);
      if (!problems) {
        note(verdicts, read, written, []);
        if (isAlike) entered.add(written);
        problems = (isAlike ? problemsOf : unlikeProblems)(read, written, compare).slice(0, MAX_PROBLEMS);
        if (isAlike) entered.delete(written);
        note(verdicts, read, written, problems);
        if (problems.length > 0) note(failed, read, written, problems);
        hasNewFailure ||= problems.length > 0;
      }
      return problems.map((problem) => ({ ...problem, path: path + problem.path }));
    };
    const problems = compare(reader, writer, '#');
    if (problems.length > 0 || !hasNewFailure) return problems;
  }
}

function note(verdicts: Verdicts, reader: Shape, writer: Shape, problems: Problem[]): void {
  verdicts.set(reader, (verdicts.get(reader) ?? new Map()).set(writer, problems));
}

const at = (kind: string, cause: string): Problem[] => [{ kind, path: '', cause }];
const typeOf = ({ kind, isInteger }: Shape) => (isInteger ? 'integer' : kind === '$ref' ? 'a $ref to a $ref' : kind);
const kinds = (reader: Shape, writer: Shape) =>
  `the reader has ${typeOf(reader)} where the writer has ${typeOf(writer)}`;

function unlikeProblems(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const reads = (read: Shape, written: Shape) => compare(read, written, '').length === 0;
  if (reader.kind === 'anything' || writer.kind === 'nothing') return [];
  if (isCombined(reader) && (reader.kind !== 'allOf' || reader.parts?.length === 1)) {
    if (reader.parts?.some((part) => reads(part, writer))) return [];
  }
  if (isCombined(writer) && (writer.kind === 'allOf' || writer.parts?.length === 1)) {
    if (writer.parts?.some((part) => reads(reader, part))) return [];
  }
  // Kafka Connect has written decimals both as strings and as numbers.
  if ([reader, writer].every(({ extras }) => extras?.['connect.type'] === 'bytes')) return [];
  return at('TYPE_CHANGED', kinds(reader, writer));
}

function problemsOf(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  if (isCombined(reader)) return combinedProblems(reader, writer, compare);
  const problems = tightenedKeywords(reader, writer);
  if (reader.isInteger && !writer.isInteger) problems.push(...at('TYPE_NARROWED', kinds(reader, writer)));
  if (reader.kind === 'object') problems.push(...objectProblems(reader, writer, compare));
  if (reader.kind === 'array') problems.push(...arrayProblems(reader, writer, compare));
  if (reader.kind === 'not' && compare(writer.parts?.[0] as Shape, reader.parts?.[0] as Shape, '').length > 0) {
    problems.push({ kind: 'NOT_TYPE_EXTENDED', path: '/not', cause: 'the reader rules out more than the writer' });
  }
  return problems;
}

function combinedProblems(reader: Shape, writer: Shape, compare: Compare): Problem[] {
  const [read, written] = [distinctParts(reader), distinctParts(writer)];
  const isWidened =
    reader.kind === 'anyOf' ||
    (writer.parts?.length === 1 && (reader.parts?.length === 1 || reader.kind === 'oneOf')) ||
    (reader.parts?.length === 1 && writer.kind === 'allOf');
  if (reader.kind !== writer.kind && !isWidened) {
    return at('COMBINED_TYPE_CHANGED', `the reader has ${reader.kind} where the writer has ${writer.kind}`);
  }
  const counts = `the reader has ${read.length} schemas in its ${reader.kind}, and the writer ${written.length}`;
  if (read.length > written.length && reader.kind === 'allOf') return at('PRODUCT_TYPE_EXTENDED', counts);
  if (read.length < written.length && writer.kind !== 'allOf') return at('SUM_TYPE_NARROWED', counts);

  const unmatched = unmatchedOf(
    written,
    read,
    (writerPart, readerPart) => compare(readerPart, writerPart, '').length === 0,
  );
  if (written.length - unmatched.length >= Math.min(read.length, written.length)) return [];
  const details = unmatched.flatMap((part) => {
    const alike = read.filter((other) => other.kind === part.kind);
    return alike.length === 1
      ? compare(alike[0] as Shape, part, `/${reader.kind}/${read.indexOf(alike[0] as Shape)}`)
      : [];
  });
  const cause = `a schema in the ${writer.kind} of the writer has no counterpart in the reader`;
  return [...at('COMBINED_TYPE_SUBSCHEMAS_CHANGED', cause), ...details];
}

/** Those of `left` that a largest one-to-one matching leaves over. */
function unmatchedOf<T>(left: readonly T[], right: readonly T[], fits: (one: T, other: T) => boolean): T[] {
  const partners = new Map<T, T>();
  const place = (one: T, tried: Set<T>): boolean =>
    right.some((other) => {
      if (tried.has(other) || !fits(one, other)) return false;
      tried.add(other);
      const rival = partners.get(other);
      if (rival !== undefined && !place(rival, tried)) return false;
      partners.set(other, one);
      return true;
    });
  return left.filter((one) => !place(one, new Set()));
}
