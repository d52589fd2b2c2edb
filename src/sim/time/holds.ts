/** What each kind of hold asks of the clock. No kind lets a wait skip time. */
export const HOLD_KINDS = {
  /** Code is loading, or a process is being set up or killed. A deployed app would not see that time pass. */
  load: { stops: 'always', mustEnd: true, isWork: true },
  /** A file, a call that is owed an answer. */
  work: { stops: 'briefly', mustEnd: true, isWork: true },
  /** Probably as `work`, but it may never end: a write in an unknown protocol, a job of an addon. */
  uncertain: { stops: 'briefly', mustEnd: false, isWork: true },
  /** A process that lives in real time is on its way back into its group. */
  rejoin: { stops: 'never', mustEnd: true, isWork: true },
  /** A child, a worker or a stream, which may be at work or may be idle for ever. */
  background: { stops: 'never', mustEnd: false, isWork: true },
  /** A function's promise, with no sign of any work behind it. */
  promise: { stops: 'briefly', mustEnd: false, isWork: false },
  /** A check of the test's that has yet to answer. */
  check: { stops: 'never', mustEnd: false, isWork: false },
} as const;

export type HoldKind = keyof typeof HOLD_KINDS;

export interface HoldOwner {
  readonly name: string;
  /** While this is true its holds do not count: it is paused, or lives in real time. */
  readonly isDetached?: boolean;
}

/** Real work that the clock must not skip past. */
export interface Hold {
  readonly owner: HoldOwner;
  readonly kind: HoldKind;
  /** Completes "… is waiting for". */
  readonly name: string;
  /** Set where it may last for ever by design, so that `advance` goes past it. Waits never do. */
  readonly yieldsToAdvance?: boolean;
  /** For work whose start and end no event tells. It is asked before each step. */
  isActive?(): boolean;
  /** For one that mostly comes and goes: whether it has stayed this time. */
  isLasting?(): boolean;
}

export type Release = () => void;

const NONE: readonly Hold[] = [];

/** Every reason why one cluster's clock may not skip. A hold ends with its work, never by a timer. */
export class Holds {
  private readonly holds = new Set<Hold>();

  constructor(private readonly changed: () => void) {}

  acquire(hold: Hold): Release {
    this.holds.add(hold);
    this.changed();
    return () => {
      if (this.holds.delete(hold)) this.changed();
    };
  }

  releaseAll(owner: HoldOwner, keeps: (hold: Hold) => boolean = () => false): void {
    for (const hold of this.holds) if (hold.owner === owner && !keeps(hold)) this.holds.delete(hold);
    this.changed();
  }

  isActive(hold: Hold): boolean {
    return this.holds.has(hold) && !hold.owner.isDetached && (hold.isActive?.() ?? true);
  }

  /** Oldest first. It is asked before every step, and mostly there is none. */
  active(): readonly Hold[] {
    let active: Hold[] | undefined;
    for (const hold of this.holds) {
      if (!this.isActive(hold)) continue;
      active ??= [];
      active.push(hold);
    }
    return active ?? NONE;
  }

  /** Whether anything is at work, or, given an owner, anything of its. */
  hasWork(owner?: HoldOwner): boolean {
    return this.active().some((hold) => HOLD_KINDS[hold.kind].isWork && (!owner || hold.owner === owner));
  }

  /** Whether a wait would now take real time. A child is at work for a moment whenever one of its timers fires. */
  keepsRealSpeed(): boolean {
    return this.active().some((hold) => hold.isLasting?.() ?? true);
  }

  describe(): string[] {
    return [...new Set(this.active().map(describeHold))];
  }
}

export function describeHold({ owner, name }: Hold): string {
  return `${owner.name} is waiting for ${name}`;
}
