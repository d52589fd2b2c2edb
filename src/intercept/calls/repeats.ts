import type { Call, Result } from './call.js';

/** A call is a poll once it has come round this often with nothing new in between. */
const ROUNDS = 10;
/** What a round counts. A write with other values may be work that is paced, so it takes longer to pass for a poll. */
const WEIGHT = { alike: 5, otherWrite: 1 };
/** A process that has made no call for this long has slept. */
const SLEEP_MS = 5;
/** Past this many shapes the app makes them up as it goes, and the oldest are forgotten. */
const MOST_SHAPES = 1000;

/** `assumed` is a poll that writes other values each time, as a heartbeat with a counter does, and as paced work does. */
export type Role = 'work' | 'poll' | 'assumed';

interface Shape {
  rounds: number;
  /** How often the process had slept when it last came. */
  sleeps: number;
  content: string;
  readonly outcomes: Set<string>;
  taken?: string;
}

/**
 * Tells one start's polls and heartbeats from its work, as empty fetches are told from full ones. They are no points and
 * no progress, or idle time would add runs and no wait would end.
 */
export class Repeats {
  private readonly shapes = new Map<string, Shape>();
  private sleeps = 0;
  private lastAt = 0;

  /** `hasWork`: it has records or a request in hand, so only a call that is the same but for its times is a repeat. */
  roleOf({ protocol, shape: text, content, writes, isTelemetry }: Call, now: number, hasWork: boolean): Role {
    if (isTelemetry) return 'poll';
    const key = `${protocol} ${text}`;
    if (now - this.lastAt >= SLEEP_MS) this.sleeps++;
    this.lastAt = now;
    const { sleeps } = this;
    const shape = this.shapes.get(key) ?? { rounds: 0, sleeps, content: '', outcomes: new Set<string>() };
    const [isAlike, hasSlept] = [shape.content === content, shape.sleeps !== sleeps];
    // Each record may well add to one counter.
    if (hasWork) shape.rounds = isAlike && (hasSlept || !writes) ? shape.rounds + WEIGHT.alike : 0;
    else if (isAlike || hasSlept) shape.rounds += isAlike || !writes ? WEIGHT.alike : WEIGHT.otherWrite;
    Object.assign(shape, { sleeps, content });
    this.shapes.set(key, shape);
    if (this.shapes.size > MOST_SHAPES) this.shapes.delete(this.shapes.keys().next().value as string);
    if (shape.rounds < ROUNDS) return 'work';
    return writes && !isAlike ? 'assumed' : 'poll';
  }

  /** Whether no call of its shape has had such a result, or it brings other work. What follows news is work again. */
  isNews({ protocol, shape: text, isTelemetry }: Call, { outcome, taken }: Result): boolean {
    if (isTelemetry) return false;
    const shape = this.shapes.get(`${protocol} ${text}`);
    if (!shape) return true;
    // A count that keeps growing is no news.
    const kind = outcome.replace(/[1-9]\d* rows?/, 'rows');
    const bringsWork = taken !== undefined && taken !== shape.taken;
    if (shape.outcomes.has(kind) && !bringsWork) return false;
    shape.outcomes.add(kind);
    if (bringsWork) shape.taken = taken;
    if (bringsWork || shape.outcomes.size > 1) for (const each of this.shapes.values()) each.rounds = 0;
    return true;
  }

  /** The process has got on with something else. */
  reset(): void {
    this.shapes.clear();
  }
}
