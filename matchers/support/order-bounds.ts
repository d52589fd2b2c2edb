import { rootOf } from './collections.js';
import type { Entry, OrderProblem, Slot } from './order-problem.js';

// Quick ways to see that there is no order. None of them shows that there is one.

/** Only the largest families are compared in pairs. */
const FAMILIES_COMPARED = 8;

/** The first and the last slot that an entry could have, if its sequence were the only one. */
export interface Window {
  readonly entry: Entry;
  readonly earliest: number;
  readonly latest: number;
}

function earliestSlots(sequence: readonly Entry[], slots: readonly Slot[]): number[] {
  const found: number[] = [];
  for (let at = 0; at < slots.length && found.length < sequence.length; at++) {
    if (sequence[found.length]?.fits((slots[at] as Slot).kind)) found.push(at);
  }
  return found;
}

/** Undefined where some sequence has no place even by itself. */
export function windowsOf({ sequences, slots }: OrderProblem): Window[][] | undefined {
  const backwards = slots.toReversed();
  const windows: Window[][] = [];
  for (const sequence of sequences) {
    const earliest = earliestSlots(sequence, slots);
    if (earliest.length < sequence.length) return undefined;
    const fromEnd = earliestSlots(sequence.toReversed(), backwards).reverse();
    windows.push(
      sequence.map((entry, at) => ({
        entry,
        earliest: earliest[at] as number,
        latest: slots.length - 1 - (fromEnd[at] as number),
      })),
    );
  }
  return windows;
}

/** Whether each entry can have a slot of its family within its window: the most urgent first, each as early as it may. */
export function hasRoom(windows: readonly Window[], slots: readonly Slot[]): boolean {
  const [following, latestOfFamily] = [new Map<number, number>(), new Map<number, number>()];
  for (const [at, { family }] of slots.entries()) {
    following.set(latestOfFamily.get(family) ?? -1, at);
    latestOfFamily.set(family, at);
  }
  const filled = new Map<number, number>();
  return windows
    .toSorted((a, b) => a.latest - b.latest)
    .every(({ earliest, latest }) => {
      const free = rootOf(filled, earliest);
      filled.set(free, following.get(free) ?? slots.length);
      return free <= latest;
    });
}

/** How far one family is ever ahead of another. */
function greatestLead(list: readonly { family: number }[], ahead: number, behind: number): number {
  let [lead, greatest] = [0, 0];
  for (const { family } of list) {
    lead += Number(family === ahead) - Number(family === behind);
    greatest = Math.max(greatest, lead);
  }
  return greatest;
}

/** Where no sequence has an "end" before its "start", neither has any interleaving of them. */
export function hasPossibleLeads({ sequences, slots }: OrderProblem): boolean {
  const sizes = new Map<number, number>();
  for (const { family } of slots) sizes.set(family, (sizes.get(family) ?? 0) + 1);
  const largest = [...sizes].sort(([, a], [, b]) => b - a).slice(0, FAMILIES_COMPARED);
  return largest.every(([ahead]) =>
    largest.every(([behind]) => {
      const possible = sequences.reduce((sum, sequence) => sum + greatestLead(sequence, ahead, behind), 0);
      return greatestLead(slots, ahead, behind) <= possible;
    }),
  );
}
