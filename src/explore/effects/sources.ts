import type { Field } from './effect.js';

/** A record that a process may have read. */
export interface Input {
  readonly topic: string;
  readonly partition: number;
  readonly fields: readonly Field[];
}

/**
 * For each of `keys`, how many partitions its records may stem from. Kafka orders nothing between those. An input is taken
 * to feed the keys that it names, or any key if it names none. A key that no input names may stem from all of them.
 */
export function countSources(
  keys: ReadonlyMap<string, readonly Field[]>,
  inputs: readonly Input[],
): Map<string, number> {
  const placeOf = ({ topic, partition }: Input) => `${topic}/${partition}`;
  const unexplained = new Set(inputs);
  const byWord = new Map<string, Input[]>();
  for (const input of inputs)
    for (const word of wordsIn(input.fields)) byWord.set(word, [...(byWord.get(word) ?? []), input]);
  const naming = [...keys].map(([key, fields]) => {
    // A word that no input has is the app's own, such as "order" in "order-17".
    const known = [...wordsIn(fields)].flatMap((word) => (byWord.has(word) ? [new Set(byWord.get(word))] : []));
    const own = [...(known[0] ?? [])].filter((input) => known.every((others) => others.has(input)));
    for (const input of own) unexplained.delete(input);
    return [key, own.length > 0 ? own : inputs] as const;
  });
  const always = [...new Set([...unexplained].map(placeOf))];
  return new Map(naming.map(([key, own]) => [key, new Set([...always, ...own.map(placeOf)]).size]));
}

function wordsIn(fields: readonly Field[]): Set<string> {
  return new Set(fields.flatMap(([, value]) => value.match(/[\p{L}\d]+/gu) ?? []));
}
