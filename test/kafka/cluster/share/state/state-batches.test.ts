import fc from 'fast-check';
import { expect, test } from 'vitest';
import { combine, Delivery } from '../../../../../src/kafka/cluster/share/state/state-batches.js';

const offsets = Array.from({ length: 40 }, (_, offset) => offset);
const batch = fc
  .tuple(fc.nat(25), fc.nat(12), fc.nat(3), fc.constantFrom(...Object.values(Delivery)))
  .map(([firstOffset, more, deliveryCount, deliveryState]) => ({
    firstOffset,
    lastOffset: firstOffset + more,
    deliveryCount,
    deliveryState,
  }));

/** The most delivered comes first, and then the most advanced. */
const statesAt = (batches, offset) =>
  batches
    .filter(({ firstOffset, lastOffset }) => firstOffset <= offset && offset <= lastOffset)
    .map(({ deliveryCount, deliveryState }) => `${deliveryCount} ${deliveryState}`)
    .sort()
    .reverse();

test('of overlapping batches, each offset keeps the state that has come furthest', () => {
  const property = fc.property(fc.array(batch, { maxLength: 12 }), fc.nat(10), (batches, startOffset) => {
    const combined = combine(batches, startOffset);
    expect(offsets.map((offset) => statesAt(combined, offset))).toEqual(
      offsets.map((offset) => (offset < startOffset ? [] : statesAt(batches, offset).slice(0, 1))),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
