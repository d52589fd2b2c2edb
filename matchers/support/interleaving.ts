import { type Fits, type Hints, noHints } from './fits.js';
import { hasPossibleLeads, hasRoom, windowsOf } from './order-bounds.js';
import { type OrderProblem, orderProblem, type Slot } from './order-problem.js';
import { searchOrder } from './order-search.js';

/**
 * Whether the expectations, in their order, can be met by taking each time the next item of one of the sequences. There
 * are as many items as expectations. Undefined where there are too many ways to try.
 */
export function isInterleaving<T>(
  sequences: readonly (readonly T[])[],
  expectedCount: number,
  fits: Fits<T>,
  hints: Hints<T> = noHints(sequences.flat()),
): boolean | undefined {
  const problem = orderProblem(sequences, expectedCount, fits, hints);
  if (hasPlainOrder(problem)) return true;
  if (!hasPossibleLeads(problem)) return false;
  // What goes wrong near the end is found at once from there.
  const backwards = () => ({
    sequences: problem.sequences.map((sequence) => sequence.toReversed()),
    slots: problem.slots.toReversed(),
  });
  return solve(problem) ?? solve(backwards());
}

function solve(problem: OrderProblem): boolean | undefined {
  const windows = windowsOf(problem);
  if (!windows || !hasRoom(windows.flat(), problem.slots)) return false;
  return searchOrder(windows, problem.slots);
}

/** Whether the sequences fit one after the other, or in turns, as a test mostly lists them. */
function hasPlainOrder({ sequences, slots }: OrderProblem): boolean {
  const inTurns = sequences.flatMap((sequence) => [...sequence.entries()]).sort(([a], [b]) => a - b);
  return [sequences.flat(), inTurns.map(([, entry]) => entry)].some((entries) =>
    entries.every((entry, at) => entry.fits((slots[at] as Slot).kind)),
  );
}
