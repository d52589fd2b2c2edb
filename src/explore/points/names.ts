import { type Point, pointKey } from '../schedule.js';
import { digestIn, mayHoldTime } from './marks.js';
import type { SeenPoint } from './step.js';
import type { Carried } from './tally.js';

/** Whether a planned point is this one. An operation is the point of each item that it carries. */
export function isAt(planned: Point, point: SeenPoint): boolean {
  const { content, occurrence, isGroup } = planned;
  if (content === undefined) return pointKey(planned) === pointKey(point);
  if (planned.phase !== point.phase || planned.name !== point.name) return false;
  if (planned.process !== (isGroup ? point.group : point.process)) return false;
  return (point.carried ?? []).some(
    ({ marks, times, timesInGroup }) =>
      (isGroup ? timesInGroup : times)?.[marks.map(digestIn).indexOf(content)] === occurrence,
  );
}

/** Chooses the name that will find a point again, from what the two undisturbed runs had in common. */
export class Names {
  /** The marks that both runs had, and how often. */
  private readonly lasting = new Map<string, number>();
  private readonly members = new Map<string, Set<string>>();

  learn(first: readonly SeenPoint[], second: readonly SeenPoint[]): void {
    const marksIn = (points: readonly SeenPoint[]) =>
      points.flatMap(({ carried = [] }) => carried.flatMap(({ marks }) => marks));
    const earlier = new Set(marksIn(first).filter((mark) => !mayHoldTime(mark)));
    for (const mark of marksIn(second))
      if (earlier.has(mark)) this.lasting.set(mark, (this.lasting.get(mark) ?? 0) + 1);
    for (const { group, process, carried } of [...first, ...second])
      if (carried && group !== undefined) this.members.set(group, (this.members.get(group) ?? new Set()).add(process));
  }

  /** The processes that may get the same records in another run. */
  peersOf({ group, process }: SeenPoint): string[] {
    return [...((group !== undefined && this.members.get(group)) || [process])];
  }

  /** `mayBePeer`: whether it is the same point if another member of the group comes to it. */
  of(point: SeenPoint, item: Carried | undefined = point.carried?.[0], mayBePeer = true): Point {
    const { process, group, phase, name, occurrence } = point;
    if (!item) return { process, phase, name, occurrence };
    const { marks, times, timesInGroup } = item;
    const index = this.bestOf(marks);
    const named = { phase, name, content: String(marks[index]) };
    return mayBePeer && group !== undefined && timesInGroup && this.peersOf(point).length > 1
      ? { process: group, isGroup: true, ...named, occurrence: Number(timesInGroup[index]) }
      : { process, ...named, occurrence: Number(times[index]) };
  }

  /** For a mark that a run did not come by. The two runs may have agreed on it by chance. */
  distrust(mark: string): void {
    this.lasting.delete(mark);
  }

  private bestOf(marks: readonly string[]): number {
    const counts = marks.map((mark) => this.lasting.get(mark) ?? Number.POSITIVE_INFINITY);
    const rarest = Math.min(...counts);
    if (!Number.isFinite(rarest)) return marks.length - 1;
    return Number.isFinite(counts[0]) ? 0 : counts.indexOf(rarest);
  }
}
