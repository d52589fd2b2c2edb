import { groupBy } from './collections.js';
import type { Window } from './order-bounds.js';
import type { Entry, Slot } from './order-problem.js';

// The commonest of alike entries are fillers, and the others are marks. Only marks are searched for. Which sequence
// had which filler slot is settled when its next mark is placed, and the earliest free ones are always best.

/** The problem is NP-complete, so a search is given a number of steps in proportion to its size. */
const WORK_PER_SLOT = 60;
const SPARE_WORK = 1_000_000;

/** What is left of a sequence: so many fillers, then a mark or its end. */
interface Rest {
  /** Rests with the same one can stand in for each other. */
  readonly id: number;
  readonly fillers: number;
  readonly mark?: Window;
  readonly next?: Rest;
}

/**
 * The sequences, by how long ago each placed a mark. `free` counts the filler slots between that mark and the next
 * one's, which it and those before it may still take.
 */
type State = readonly { readonly rest: Rest; readonly free: number }[];

/** It must be the only kind of entry in its family, so that every slot of the family fits it and nothing else. */
function fillerAmong(entries: readonly Entry[]): Entry | undefined {
  const families = [...groupBy(entries, ({ family }) => family).values()];
  const alike = families.filter((family) => family.every(({ likeness }) => likeness === family[0]?.likeness));
  return alike.sort((a, b) => b.length - a.length)[0]?.[0];
}

function restsOf(windows: readonly (readonly Window[])[], filler: Entry | undefined): Rest[] {
  const ids = new Map<string, number>();
  return windows.map((sequence) => {
    let [rest, fillers]: [Omit<Rest, 'id' | 'fillers'>, number] = [{}, 0];
    const finish = (): Rest => {
      const name = `${fillers} ${rest.mark?.entry.likeness} ${rest.next?.id}`;
      if (!ids.has(name)) ids.set(name, ids.size);
      return { ...rest, fillers, id: ids.get(name) as number };
    };
    for (const window of sequence.toReversed()) {
      if (window.entry.family === filler?.family) fillers++;
      else [rest, fillers] = [{ mark: window, next: finish() }, 0];
    }
    return finish();
  });
}

/** Whether every free slot can still be taken, and every mark placed, once the slot at `at` is due. */
function isViable(state: State, at: number): boolean {
  let spare = 0;
  return state.every(({ rest, free }) => {
    spare += rest.fillers - free;
    return spare >= 0 && (rest.mark?.latest ?? at) >= at;
  });
}

/** Places the mark of the sequence at `which`, after the fillers before it. `gained` filler slots follow the mark. */
function place(state: State, which: number, gained: number): State | undefined {
  const { rest } = state[which] as State[number];
  let needed = rest.fillers;
  const after = state.map((part, at) => {
    const taken = at < which ? 0 : Math.min(needed, part.free);
    needed -= taken;
    return { rest: part.rest, free: part.free - taken };
  });
  if (needed > 0 || !rest.next) return undefined;
  const [placed] = after.splice(which, 1);
  const before = after[which - 1];
  if (before) before.free += placed?.free ?? 0;
  after.push({ rest: rest.next, free: gained });
  return after;
}

/** The order of sequences with no free slot between them does not matter. */
function nameOf(state: State): string {
  let name = '';
  let peers: number[] = [];
  for (const [at, { rest, free }] of state.entries()) {
    peers.push(rest.id);
    if (free === 0 && at < state.length - 1) continue;
    name += `${peers.sort((a, b) => a - b)}:${free} `;
    peers = [];
  }
  return name;
}

/** Depth first, trying first the mark that can wait least. Undefined once it has used up its steps. */
export function searchOrder(windows: readonly (readonly Window[])[], slots: readonly Slot[]): boolean | undefined {
  const filler = fillerAmong(windows.flat().map(({ entry }) => entry));
  const stops = [...slots.keys()].filter((at) => slots[at]?.family !== filler?.family).concat(slots.length);
  const first = restsOf(windows, filler).map((rest, at) => ({
    rest,
    free: at === windows.length - 1 ? (stops[0] as number) : 0,
  }));
  const seen = new Set<string>();
  const pending: { state: State; depth: number; which?: number }[] = [{ state: first, depth: 0 }];
  for (
    let work = WORK_PER_SLOT * slots.length + SPARE_WORK + slots.length * windows.length;
    work > 0;
    work -= first.length || 1
  ) {
    const move = pending.pop();
    if (!move) return false;
    const { depth, which } = move;
    const at = stops[depth] as number;
    const state = which === undefined ? move.state : place(move.state, which, at - (stops[depth - 1] as number) - 1);
    if (!state || !isViable(state, at)) continue;
    const slot = slots[at];
    if (!slot) return true;
    const choices = [...state.keys()].filter((index) => {
      const mark = state[index]?.rest.mark;
      return mark && mark.earliest <= at && mark.entry.fits(slot.kind);
    });
    // Ways that have met go on as one to the next choice, so only there is it worth remembering them.
    if (choices.length > 1 && seen.size === seen.add(nameOf(state)).size) continue;
    const latest = (index: number) => state[index]?.rest.mark?.latest ?? 0;
    for (const index of choices.sort((a, b) => latest(b) - latest(a)))
      pending.push({ state, depth: depth + 1, which: index });
  }
  return undefined;
}
