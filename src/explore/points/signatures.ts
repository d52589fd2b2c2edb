import type { SeenPoint, Step } from './step.js';

/** A part of a key or a path that takes more values than this is an id, and one that takes fewer is a choice. */
const MOST_CHOICES = 5;
const SEPARATOR = /([\s/:,]+)/;

/** Tells points that can make a difference from those that repeat one, by what the app does there and where. */
export class Signatures {
  /** By name and number of parts: the values that each part takes. */
  private readonly values = new Map<string, Set<string>[]>();
  private readonly shapes = new Map<Step, string>();

  /** `points` are all that will be asked about. */
  constructor(points: readonly SeenPoint[]) {
    for (const { step } of points) {
      const [key, parts] = partsOf(step);
      const values = this.values.get(key) ?? parts.map(() => new Set<string>());
      this.values.set(key, values);
      for (const [index, part] of parts.entries()) values[index]?.add(part);
    }
  }

  /** An operation, with its call site and what led to it. A lookup is the same wherever it comes. */
  of({ step, previous, phase }: SeenPoint): string {
    if (step.type === 'lookup') return JSON.stringify([step.process, phase, step.label]);
    const outcome = phase === 'before' ? '' : outcomeOf(step);
    const before = previous && [this.shapeOf(previous), previous.path, outcomeOf(previous)];
    return JSON.stringify([phase, this.ofOperation(step), outcome, before]);
  }

  ofOperation(step: Step): string {
    return JSON.stringify([step.process, this.shapeOf(step), step.type === 'lookup' ? '' : step.path]);
  }

  /** How far a process has come, which is what a reorder can change. It needs no call sites. */
  ofProgress({ step, previous, pending, phase, hasCommitted, carried }: SeenPoint): string {
    // Which thread's request came last is chance.
    const isLed = previous && (!carried || step.type === 'call');
    const shapes = [step, ...(isLed ? [previous] : [])].map((one) => this.shapeOf(one));
    const underWay = [...new Set(pending.map((one) => this.shapeOf(one)))].sort();
    return JSON.stringify([step.process, phase, shapes, underWay, hasCommitted]);
  }

  private shapeOf(step: Step): string {
    const known = this.shapes.get(step);
    if (known !== undefined) return known;
    const [key, parts] = partsOf(step);
    const values = this.values.get(key);
    const shape = parts.map((part, index) => (Number(values?.[index]?.size) > MOST_CHOICES ? '?' : part)).join('');
    this.shapes.set(step, shape);
    return shape;
  }
}

/** Only a key or a path holds values. SQL has lost its own, and a topic is never one. */
function partsOf({ name, shape, label, type }: Step): [key: string, parts: string[]] {
  const mayHoldIds = type === 'crash-point' || (type === 'call' && shape === label);
  if (!mayHoldIds) return [shape, [shape]];
  const parts = shape.split(SEPARATOR);
  return [`${type === 'call' ? name : type} ${parts.length}`, parts];
}

function outcomeOf({ outcome }: Step): string | undefined {
  return outcome?.replace(/[1-9]\d* rows?/, 'rows');
}
