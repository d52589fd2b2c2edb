import { firstIndexWhere } from '../../log/search.js';

/** A record's states, with the numbers under which they are stored. */
export const Delivery = { available: 0, acquired: 1, acknowledged: 2, archived: 4 } as const;

export interface DeliveryStatus {
  readonly deliveryState: number;
  readonly deliveryCount: number;
}

/** Neighbouring records with one status. */
export interface StateBatch extends DeliveryStatus {
  readonly firstOffset: number;
  readonly lastOffset: number;
}

/** Whether the record will never be delivered again. */
export function isComplete({ deliveryState }: DeliveryStatus): boolean {
  return deliveryState === Delivery.acknowledged || deliveryState === Delivery.archived;
}

/**
 * Makes the batches ordered, disjoint and as few as can be, from `startOffset` on. Writes may arrive in any order, so
 * where two overlap, the later delivery wins, and then the later state.
 */
export function combine(batches: readonly StateBatch[], startOffset: number): StateBatch[] {
  const edges = [...new Set(batches.flatMap(({ firstOffset, lastOffset }) => [firstOffset, lastOffset + 1]))].sort(
    (a, b) => a - b,
  );
  const ranked = batches.toSorted((a, b) => b.deliveryCount - a.deliveryCount || b.deliveryState - a.deliveryState);
  const winners = firstToCover(edges, ranked);
  const pieces = edges.flatMap((edge, index) => {
    const [firstOffset, lastOffset] = [Math.max(edge, startOffset), (edges[index + 1] ?? edge) - 1];
    const winner = winners.get(index);
    return winner && firstOffset <= lastOffset ? { ...winner, firstOffset, lastOffset } : [];
  });
  return joinNeighbours(pieces);
}

/** By each edge's index, the first batch that holds it. A taken edge points onward, so that none is walked over twice. */
function firstToCover(edges: readonly number[], batches: readonly StateBatch[]): Map<number, StateBatch> {
  const winners = new Map<number, StateBatch>();
  const onward = new Map<number, number>();
  for (const batch of batches) {
    const passed: number[] = [];
    let index = firstIndexWhere(edges, (edge) => edge >= batch.firstOffset);
    for (; (edges[index] ?? Number.POSITIVE_INFINITY) <= batch.lastOffset; index = onward.get(index) ?? index + 1) {
      if (!winners.has(index)) winners.set(index, batch);
      passed.push(index);
    }
    for (const each of passed) onward.set(each, index);
  }
  return winners;
}

/** The batches must be ordered and disjoint. */
export function joinNeighbours(batches: readonly StateBatch[]): StateBatch[] {
  const joined: StateBatch[] = [];
  for (const batch of batches) {
    const last = joined.at(-1);
    const isAlike = last?.deliveryState === batch.deliveryState && last.deliveryCount === batch.deliveryCount;
    if (isAlike && last.lastOffset + 1 === batch.firstOffset)
      joined.splice(-1, 1, { ...last, lastOffset: batch.lastOffset });
    else joined.push(batch);
  }
  return joined;
}
