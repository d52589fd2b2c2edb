import { distance } from 'fastest-levenshtein';

/** The candidate that `text` is most likely a slip for, if any is close. */
export function nearest(text: string, candidates: Iterable<string>): string | undefined {
  const typed = simplified(text);
  let best: string | undefined;
  let bestCost = Math.max(2, typed.length / 3);
  for (const candidate of candidates) {
    const known = simplified(candidate);
    // A name that was cut short is a likelier slip than as many wrong letters.
    const cost = distance(typed, known) / (known.startsWith(typed) ? 10 : 1);
    if (cost < bestCost) [best, bestCost] = [candidate, cost];
  }
  return best;
}

/** So that `numPartitions` and `NUM_PARTITIONS` lead to `num.partitions`. */
function simplified(text: string): string {
  return text.toLowerCase().replace(/[^a-z0-9]/g, '');
}
