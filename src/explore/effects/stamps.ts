const WEEK_MS = 7 * 86_400_000;
/** For seconds, milliseconds, microseconds and nanoseconds. */
const MS_PER_UNIT = [1000, 1, 1e-3, 1e-6];
const UUID_OR_DATE = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?/gi;
const WORD = /\w{8,}/g;

type Stretch = readonly [start: number, end: number];

/**
 * The ids and times in a binary value of which some byte `varies`. Their other bytes agree by chance, or because the runs
 * were close in time, and will differ in a later run. Random bytes read as a time now and then, so one counts only where
 * the value's `counterparts` in other runs have one too.
 */
export function stampsIn(bytes: Buffer, varies: readonly boolean[], counterparts: readonly Buffer[]): Stretch[] {
  const text = bytes.toString('latin1');
  const found = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(({ index, 0: { length } }): Stretch => [index, index + length]);
  // A word's ends may belong to its neighbours.
  const words = found(WORD).map(
    ([start, end]): Stretch => [varies.indexOf(true, start), varies.lastIndexOf(true, end - 1)],
  );
  const numbers = [...bytes.keys()].flatMap((start): Stretch[] => {
    const isUuid = Number(bytes[start + 6]) >> 4 === 4 && varies.slice(start, start + 16).filter(Boolean).length === 15;
    const times = sizesOfTimesAt(bytes, start).filter((size) =>
      counterparts.every((other) => sizesOfTimesAt(other, start).includes(size)),
    );
    return [...(isUuid && !varies[start + 6] ? [16] : []), ...times].map((size) => [start, start + size]);
  });
  return [...found(UUID_OR_DATE), ...words, ...numbers].filter(
    ([start, end]) => start >= 0 && start < end && varies.slice(start, end).includes(true),
  );
}

function sizesOfTimesAt(bytes: Buffer, start: number): number[] {
  return numbersAt(bytes, start).flatMap(([number, size]) => (isRecent(number) ? [size] : []));
}

function isRecent(time: number): boolean {
  return MS_PER_UNIT.some((ms) => Math.abs(time * ms - Date.now()) < WEEK_MS);
}

/** What each common encoding reads there. */
function numbersAt(bytes: Buffer, start: number): [number: number, size: number][] {
  const rest = bytes.subarray(start, start + 10);
  const size = rest.findIndex((byte) => byte < 0x80) + 1;
  const varint = rest.subarray(0, size).reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0);
  const short = rest.length < 4 ? [] : [rest.readUInt32BE(), rest.readUInt32LE()];
  const long =
    rest.length < 8 ? [] : [rest.readBigInt64BE(), rest.readBigInt64LE(), rest.readDoubleBE(), rest.readDoubleLE()];
  const sized = (numbers: (number | bigint)[], own: number) =>
    numbers.map((one): [number, number] => [Number(one), own]);
  return [...sized([varint, varint / 2], size), ...sized(short, 4), ...sized(long, 8)];
}
