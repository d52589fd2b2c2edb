import type { SeenPoint, Step } from './step.js';

/** How late a `reorder` makes an operation: past an automatic commit, and short of a session or a request's timeout. */
export const LATE_MS = 6000;
const ROUND_TRIP_MS = 1;

/** What came just before and after each point of one run. Without its time little is sure, so all may differ. */
export class Neighbours {
  private readonly byProcess = new Map<string, SeenPoint[]>();
  private readonly indexes = new Map<SeenPoint, number>();
  private readonly sentAt = new Map<Step, number | undefined>();

  constructor(points: readonly SeenPoint[]) {
    for (const point of points.filter(({ step }) => step.type !== 'input')) {
      const own = this.byProcess.get(point.process) ?? [];
      this.byProcess.set(point.process, own);
      this.indexes.set(point, own.push(point) - 1);
      if (point.phase === 'before') this.sentAt.set(point.step, point.time);
    }
  }

  wasAppliedAtOnce(point: SeenPoint): boolean {
    const { step, time, carried } = point;
    if (carried) return this.beside(point, -1)?.step === step;
    return time !== undefined && this.sentAt.get(step) === time;
  }

  /** Whether the phase `answered` ends with the process's next operation, whose own first point is then the same moment. */
  goesStraightOn(point: SeenPoint): boolean {
    const next = this.beside(point, 1);
    if (!next || point.time === undefined || next.time !== point.time + ROUND_TRIP_MS) return false;
    if (next.phase === 'after' || next.step.type === 'lookup' || next.step.isFragile) return false;
    return (point.step.type === 'call' || next.step.type !== 'call') && !this.hasSibling(point);
  }

  /** Whether another operation could overtake it. */
  hasRival(point: SeenPoint): boolean {
    const { time, process } = point;
    if (time === undefined || this.hasSibling(point)) return true;
    const isSoon = (other: SeenPoint) =>
      other.time === undefined || (other.time >= time && other.time <= time + LATE_MS);
    return [...this.byProcess].some(([name, points]) => name !== process && points.some(isSoon));
  }

  /** Whether its process has another operation under way at the same time. */
  private hasSibling(point: SeenPoint): boolean {
    const isOther = (step: Step) => step !== point.step && step.type !== 'lookup';
    const nearby = [-3, -2, -1, 1, 2, 3].flatMap((distance) => this.beside(point, distance) ?? []);
    return point.pending.some(isOther) || nearby.some(({ step, time }) => isOther(step) && time === point.time);
  }

  private beside(point: SeenPoint, distance: number): SeenPoint | undefined {
    return this.byProcess.get(point.process)?.[Number(this.indexes.get(point)) + distance];
  }
}
