import type { Phase } from '../schedule.js';
import type { Item } from './contents.js';
import { digestIn } from './marks.js';

/** An item at one point. For each of its marks: how often that has come there since the last fault. */
export interface Carried extends Item {
  readonly times: readonly number[];
  /** Among all members of its process's group. Set once that process has had records. */
  readonly timesInGroup: readonly number[] | undefined;
}

interface Place {
  readonly process: string;
  readonly group: string | undefined;
  readonly phase: Phase;
  readonly name: string;
}

/** Counts the marks that go by. */
export class Tally {
  private readonly counts = new Map<string, Map<string, number>>();

  /** With `by` at -1 it takes them back. */
  add({ process, group, phase, name }: Place, items: readonly Item[], by = 1): Carried[] {
    const own = this.counterFor(['process', process, phase, name], by);
    const shared = group === undefined ? undefined : this.counterFor(['group', group, phase, name], by);
    return items.map((item) => ({
      ...item,
      times: item.marks.map(own),
      timesInGroup: shared && item.marks.map(shared),
    }));
  }

  private counterFor(scope: readonly string[], by: number): (mark: string) => number {
    const key = JSON.stringify(scope);
    const counts = this.counts.get(key) ?? new Map<string, number>();
    this.counts.set(key, counts);
    return (mark) => {
      const count = (counts.get(digestIn(mark)) ?? 0) + by;
      counts.set(digestIn(mark), count);
      return count;
    };
  }
}
