import { STANDSTILL_MS } from '../time/pacer.js';
import { realNow } from '../time/real-time.js';

/** Where the end of an answer cannot be told, time passes at real speed for at least this long after each piece. */
const LAPSE_MS = 200;
/** A longer timer is not taken for the timeout of a call. */
const LONGEST_DEADLINE_MS = 60_000;

/** What shows whether a process is waiting for something. */
export interface Waiter {
  /** Grows with the turns of the event loop. */
  readonly turn: number;
  readonly timers: { readonly oneOff: readonly { readonly turn: number; readonly delayMs: number }[] };
  /** It consumes, has come back for more after all that it was given, and serves no request. */
  readonly isAtRest: boolean;
  /** It has only just started, and has been given no record and no request. */
  readonly isStartingUp: boolean;
}

/**
 * Work whose end nothing marks: a stream, a child, a message that may get no reply. Only what its process does
 * meanwhile tells a job that is awaited from a subscription or a helper that is idle.
 */
export class Awaited {
  private readonly turn: number;
  private readonly isFromStartUp: boolean;
  private heardAt: number;

  constructor(
    private readonly process: Waiter,
    private readonly now = realNow,
  ) {
    this.turn = process.turn;
    this.isFromStartUp = process.isStartingUp;
    this.heardAt = now();
  }

  heard(): void {
    this.heardAt = this.now();
  }

  /** For an answer that may be whole. A client clears its timeout once it is. */
  get mayGoOn(): boolean {
    return this.now() - this.heardAt < LAPSE_MS || this.hasDeadline;
  }

  get isRecent(): boolean {
    return this.now() - this.heardAt < STANDSTILL_MS;
  }

  /** For a request that may be owed no answer: it has had none, and the process has gone on without. */
  get isDispensedWith(): boolean {
    return !this.isRecent && this.process.isAtRest && !this.hasDeadline;
  }

  /** As above, for what may yet cause something: it is part of the app's set-up, and no record has led to it. */
  get isResident(): boolean {
    return this.isFromStartUp && this.isDispensedWith;
  }

  /** A timeout may span several calls, but one of a process at rest is for a call only if it was set with it. */
  get hasDeadline(): boolean {
    const earliest = this.process.isAtRest ? this.turn : 0;
    return this.process.timers.oneOff.some(
      ({ turn, delayMs }) => turn >= earliest && turn <= this.turn && delayMs <= LONGEST_DEADLINE_MS,
    );
  }
}
