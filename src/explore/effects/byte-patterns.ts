import { stampsIn } from './stamps.js';

/** How far from its own place in another run a value's counterpart is looked for. */
const REACH = 8;
/** So many more bytes must agree for one in another place to be taken, since random bytes agree by chance. */
const LEAD = 3;

/** The bytes of a value in an unknown format, with `null` for each that varies. */
export type BytePattern = readonly (number | null)[];

/** One for each value of the first run, those with the most to compare first. */
export function learnPatterns([first = [], ...others]: readonly (readonly Buffer[])[]): BytePattern[] {
  const patterns = first.map((bytes, index) => {
    const counterparts = others.map((run) => counterpartOf(bytes, index, run));
    const shared = counterparts.map((other) => (other ? sharedWith(bytes, other) : []));
    const aligned = counterparts.filter((other): other is Buffer => other?.length === bytes.length);
    const varies = [...bytes].map((_, at) => shared.some((one) => !one[at]));
    for (const [start, end] of stampsIn(bytes, varies, aligned)) varies.fill(true, start, end);
    return [...bytes].map((byte, at) => (varies[at] ? null : byte));
  });
  return patterns.sort((a, b) => comparedBytes(b) - comparedBytes(a));
}

export function comparedBytes(pattern: BytePattern): number {
  return pattern.filter((byte) => byte !== null).length;
}

export function showPattern(pattern: BytePattern): string {
  const hex = pattern.map((byte) => byte?.toString(16).padStart(2, '0') ?? '*');
  return `0x${hex.join('').replace(/\*+/g, '*')}`;
}

/** One stretch that varies may be longer or shorter, as a number or a string can be. */
export function fits(bytes: Buffer, pattern: BytePattern): boolean {
  const growth = bytes.length - pattern.length;
  if (growth === 0) return pattern.every((byte, at) => byte === null || byte === bytes[at]);
  return pattern.some((own, start) => {
    if (own !== null || pattern[start - 1] === null) return false;
    const next = pattern.findIndex((byte, at) => at > start && byte !== null);
    if ((next < 0 ? pattern.length : next) - start + growth < 1) return false;
    return pattern.every((byte, at) => {
      const change = byte === null ? 0 : Number(bytes[at < start ? at : at + growth]) - byte;
      // A string's length stands before it, and Avro doubles that.
      return change === 0 || (at === start - 1 && (change === growth || change === 2 * growth));
    });
  });
}

function counterpartOf(bytes: Buffer, index: number, run: readonly Buffer[]): Buffer | undefined {
  const from = Math.max(0, Math.min(index, run.length - 1) - REACH);
  const candidates = run.slice(from, index + REACH + 1);
  const scores = candidates.map((other, at) => likenessOf(bytes, other) + (from + at === index ? LEAD : 0));
  return candidates[scores.indexOf(Math.max(...scores))];
}

/** How many bytes agree. Those of two random ids in text often do, so one of those counts only along with its neighbours. */
function likenessOf(bytes: Buffer, other: Buffer): number {
  const shared = sharedWith(bytes, other);
  const isInText = (at: number) => /\w/.test(bytes.toString('latin1', at, at + 1));
  return shared.filter((isShared, at) => isShared && (!isInText(at) || (shared[at - 1] && shared[at + 1]))).length;
}

/** Of two lengths, the bytes before some point are counted from the start and the rest from the end. */
function sharedWith(bytes: Buffer, other: Buffer): boolean[] {
  const growth = other.length - bytes.length;
  const fromStart = [...bytes].map((byte, at) => byte === other[at]);
  const fromEnd = [...bytes].map((byte, at) => byte === other[at + growth]);
  let [point, gain, best] = [0, 0, 0];
  for (const [at, isShared] of fromStart.entries()) {
    gain += Number(isShared) - Number(fromEnd[at]);
    if (gain > best) [point, best] = [at + 1, gain];
  }
  return [...fromStart.slice(0, point), ...fromEnd.slice(point)];
}
