import { type BytePattern, comparedBytes, fits, learnPatterns, showPattern } from './byte-patterns.js';
import { bytesOf, isBinary } from './bytes.js';
import { type Effect, type Field, withoutGenerated } from './effect.js';
import { type Format, type Formats, formatOf, isInProtobuf, takenApart } from './formats.js';

/** An id made of the time and a counter, which begins anew with each start. */
const COUNTED_TIME = /(?<!\d)1\d{9}(\d{3})*[_-]\d{1,5}(?![\da-z])/gi;

/** How much of a value is compared, from all of it to none. */
const TEXT_MASKS = {
  none: (value: string) => value,
  generated: (value: string) => withoutGenerated(value.replace(COUNTED_TIME, '*')),
  numbers: (value: string) => withoutGenerated(value).replace(/\d+(\.\d+)?/g, '*'),
  all: () => '*',
};
type TextMask = keyof typeof TEXT_MASKS;

export type Mask = TextMask | readonly BytePattern[];

/** For each run, the values that its effects have at one path. */
type Values = readonly (readonly string[])[];

/** What is compared of the effects of one sink. */
export interface Masking {
  readonly formats: Formats;
  /** By path, for the fields that vary. */
  readonly masks: ReadonlyMap<string, Mask>;
}

export function masked(fields: readonly Field[], { masks }: Masking): Field[] {
  return fields.flatMap(([path, value]): Field[] => {
    const mask = masks.get(path) ?? 'none';
    return mask === 'all' ? [] : [[path, applyMask(mask, value)]];
  });
}

export function learnFormats(runs: readonly (readonly Effect[])[]): Formats {
  const formats = new Map<string, Format>();
  // What has been taken apart may hold more of the kind.
  for (let known = -1; known < formats.size; ) {
    known = formats.size;
    const fields = runs.map((effects) => effects.flatMap((effect) => takenApart(effect.fields, formats)));
    for (const [path, values] of valuesByPath(fields)) {
      const format = formats.get(path) ?? formatOf(path, values.flat(), !agree(values, 'none'));
      if (format) formats.set(path, format);
    }
  }
  return formats;
}

/** For each field, the least mask under which all runs have the same values. */
export function learnMasks(runs: readonly (readonly Effect[])[], formats: Formats): Masking['masks'] {
  const masks = new Map<string, Mask>();
  for (const [path, values] of valuesByPath(runs.map((effects) => effects.flatMap(({ fields }) => fields)))) {
    if (agree(values, 'none')) continue;
    const isEachGenerated = values.flat().every((value) => /^-?\*$/.test(withoutGenerated(value)));
    // Such a number may also be small, as the nanoseconds of a time are at a full second. Protobuf then leaves it out.
    if (isEachGenerated && !values.flat().some(isBinary))
      masks.set(path, isInProtobuf(path, formats) ? 'all' : 'numbers');
    else masks.set(path, candidatesFor(values).find((mask) => agree(values, mask)) ?? 'all');
  }
  return masks;
}

function candidatesFor(values: Values): Mask[] {
  if (!values.flat().some(isBinary)) return ['generated', 'numbers'];
  const patterns = learnPatterns(values.map((own) => own.flatMap((value) => bytesOf(value) ?? [])));
  // Next to nothing is left of an id, and that little agrees by chance.
  return patterns.every((pattern) => comparedBytes(pattern) < 2) ? [] : [patterns];
}

function applyMask(mask: Mask, value: string): string {
  if (typeof mask === 'string') return TEXT_MASKS[mask](value);
  const bytes = bytesOf(value);
  const pattern = bytes && mask.find((one) => fits(bytes, one));
  return pattern ? showPattern(pattern) : value;
}

function agree(values: Values, mask: Mask): boolean {
  const distinct = (own: readonly string[]) => [...new Set(own.map((value) => applyMask(mask, value)))].sort();
  return new Set(values.map((own) => String(distinct(own)))).size === 1;
}

function valuesByPath(runs: readonly (readonly Field[])[]): Map<string, Values> {
  const byPath = new Map<string, string[][]>();
  for (const [index, fields] of runs.entries()) {
    for (const [path, value] of fields) {
      const values = byPath.get(path) ?? runs.map((): string[] => []);
      values[index]?.push(value);
      byPath.set(path, values);
    }
  }
  return byPath;
}
