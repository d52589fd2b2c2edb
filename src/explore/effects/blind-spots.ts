import { listOf, printable } from '../../history/words.js';
import type { SinkBaseline } from './baseline.js';
import { comparedBytes } from './byte-patterns.js';
import { isInKey, labelOf, PAYLOAD } from './effect.js';
import { show } from './show.js';

const SHOWN_KEYS = 3;

/** A sentence for each part of a sink in which a bug would pass. */
export function blindSpotsOf({ sink, masks, unsteady, optionalKeys, endings }: SinkBaseline): string[] {
  const label = labelOf(sink);
  const values = [...masks].flatMap(([path, mask]) => {
    if (mask === 'all' && PAYLOAD.test(path))
      return `The ${path} in ${label} differs between undisturbed runs and has no fields to tell apart, so it is not compared.`;
    const pattern = typeof mask === 'string' ? undefined : mask.at(-1);
    if (!pattern) return [];
    const share = `${comparedBytes(pattern)} of its ${pattern.length} bytes`;
    return `The ${path} in ${label} is in an unknown binary format, so only the ${share} that do not vary are compared.`;
  });
  const keys = new Set(endings.open.map(({ fields }) => show(fields.filter(isInKey)).trim()));
  const order = `The order of ${listOf(
    [...keys].map((key) => key || 'a key'),
    SHOWN_KEYS,
  )} in ${label} is not compared`;
  return [
    ...(unsteady.size > 0 ? [`Undisturbed runs differ in ${label}, so not all of that is compared.`] : []),
    ...values,
    ...(optionalKeys.size > 0
      ? [`Keys in ${label} expire and serve as a cache or a mark, so one that is missing is no finding.`]
      : []),
    ...(keys.size > 0 ? [`${order}: it varies, or may stem from several partitions or processes.`] : []),
  ].map(printable);
}
