import { type Fits, type Hints, noHints } from './fits.js';
import { hasPossibleLeads, hasRoom, type Window, windowsOf } from './order-bounds.js';
import { type OrderProblem, orderProblem, type Slot } from './order-problem.js';

/** The problem is NP-complete, so a search is given a number of steps in proportion to its size. */
const STEPS_PER_SLOT = 20;
const SPARE_WORK = 1_000_000;

/** What is left of a sequence. */
interface Rest extends Window {
  /** Rests with the same one can stand in for each other. */
  readonly id: number;
  readonly next: Rest | undefined;
}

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
  const ids = new Map<string, number>();
  const heads = windows.map((sequence) =>
    sequence.reduceRight<Rest | undefined>((next, window) => {
      const name = `${window.entry.likeness} ${next?.id}`;
      if (!ids.has(name)) ids.set(name, ids.size);
      return { ...window, id: ids.get(name) as number, next };
    }, undefined),
  );
  return search(heads, problem.slots);
}

/** Depth first, trying first the sequence that can wait least. */
function search(heads: (Rest | undefined)[], slots: readonly Slot[]): boolean | undefined {
  const deadEnds = new Set<string>();
  const stateName = () =>
    heads
      .map((head) => head?.id ?? -1)
      .sort((a, b) => a - b)
      .join();

  /** The best is last. */
  function choicesAt(at: number): [which: number, head: Rest][] {
    if (heads.some((head) => head && head.latest < at) || (deadEnds.size > 0 && deadEnds.has(stateName()))) return [];
    const { kind } = slots[at] as Slot;
    const choices = new Map<number, [number, Rest]>();
    heads.forEach((head, which) => {
      if (head && head.earliest <= at && head.entry.fits(kind)) choices.set(head.id, [which, head]);
    });
    return [...choices.values()].sort(([, a], [, b]) => b.latest - a.latest);
  }

  if (slots.length === 0) return true;
  const path = [{ choices: choicesAt(0), made: undefined as [number, Rest] | undefined }];
  for (let steps = STEPS_PER_SLOT * slots.length + SPARE_WORK / heads.length; steps > 0; steps--) {
    const step = path.at(-1);
    if (!step) return false;
    if (step.made) heads[step.made[0]] = step.made[1];
    step.made = step.choices.pop();
    if (!step.made) {
      deadEnds.add(stateName());
      path.pop();
      continue;
    }
    if (path.length === slots.length) return true;
    heads[step.made[0]] = step.made[1].next;
    path.push({ choices: choicesAt(path.length), made: undefined });
  }
  return undefined;
}
