import type { Problem } from '../format.js';
import { fingerprint, writeJson } from '../json-text.js';
import type { Shape } from './shape.js';

/** What the reader demands of a value itself, and the writer does not. Both are of one kind. */
export function tightenedKeywords(reader: Shape, writer: Shape): Problem[] {
  const [ours, theirs] = [limitsOf(reader), limitsOf(writer)];
  const problems = Object.entries(ours).flatMap(([keyword, read]) => {
    const written = theirs[keyword];
    if (read === undefined || read === false || read === written) return [];
    const how = written === undefined || written === false ? 'ADDED' : change(keyword, Number(read), Number(written));
    return how ? [problem(keyword, `${upperSnake(keyword)}_${how}`, read, written)] : [];
  });
  return [...problems, ...lostValues(reader, writer)];
}

function limitsOf({ kind, limits, extras = {} }: Shape): Record<string, unknown> {
  const counts = ['minContains', 'maxContains'].filter((key) => kind === 'array' && typeof extras[key] === 'number');
  return { ...limits, ...Object.fromEntries(counts.map((key) => [key, extras[key]])) };
}

function change(keyword: string, read: number, written: number): string | false {
  if (keyword === 'pattern') return 'CHANGED';
  if (/max/i.test(keyword)) return read < written && 'DECREASED';
  if (/min/i.test(keyword)) return read > written && 'INCREASED';
  // Confluent divides only the whole parts of a `multipleOf`, so one below 1 can never change.
  const [ours, theirs] = [Math.trunc(read), Math.trunc(written)];
  return ours % theirs === 0 ? 'EXPANDED' : (theirs === 0 || theirs % ours !== 0) && 'CHANGED';
}

function lostValues(reader: Shape, writer: Shape): Problem[] {
  const [read = [], written = []] = [reader.values?.map(fingerprint), writer.values?.map(fingerprint)];
  if (writer.kind === 'const' && writer.values?.[0] === null) {
    return [
      {
        kind: 'ENUM_ARRAY_CHANGED',
        path: '/const',
        cause: "Confluent's registry fails on a const of null: use the type null",
      },
    ];
  }
  if (written.every((value) => read.includes(value))) return [];
  const how = read.every((value) => written.includes(value)) ? 'NARROWED' : 'CHANGED';
  const shown = ({ kind, values }: Shape) => (kind === 'const' ? values?.[0] : values);
  return [problem(reader.kind, `ENUM_ARRAY_${how}`, shown(reader), shown(writer))];
}

function problem(keyword: string, kind: string, read: unknown, written: unknown): Problem {
  const cause = `${keyword} is ${writeJson(read)} in the reader, and ${written === undefined ? 'absent' : writeJson(written)} in the writer`;
  return { kind, path: `/${keyword}`, cause };
}

export function upperSnake(keyword: string): string {
  return keyword.replace(/[A-Z]/g, '_$&').toUpperCase();
}
