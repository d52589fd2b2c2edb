import type { ApiName } from '../../kafka/protocol/apis.js';
import type { HoldOwner, Holds, Release } from '../time/holds.js';
import { realNow } from '../time/real-time.js';

const JOINING = /^(JoinGroup|(Consumer|Share|Streams)GroupHeartbeat)$/;
/** Only one that has been let into its group sends these. */
const ADMITTED = /^(SyncGroup|Heartbeat|Fetch|ShareFetch)$/;
/** A member of the newer protocols that gets no partition sends none of them. */
const ADMISSION_MS = 30_000;
/** A restarted producer may have nothing to write. It is given several times as long as it needed before. */
const allowanceAfter = (earlierMs: number) => 3 * earlierMs + 1000;

/** How far one start of a process has come. One that lives in real time holds the clock until it is at work. */
export class StartUp {
  hasConnected = false;
  hasJoined = false;
  /** Whether this start or an earlier one was in a group. */
  private expectsGroup: boolean;
  /** The real time that this start, or else the last that got there, took to get to work. */
  private tookMs: number | undefined;
  private isAtWork = false;
  private awaitsAdmission = false;
  private readonly startedAt = realNow();
  private release: Release | undefined;
  /** Set once this start or an earlier one has lived in real time. */
  private held: { readonly holds: Holds; readonly name: string } | undefined;

  /** Where time skips, it must be free to while a join waits for a dead member's session to end. */
  constructor(
    previous: StartUp | undefined,
    private readonly timeSkips = true,
  ) {
    this.expectsGroup = previous?.expectsGroup ?? false;
    this.tookMs = previous?.tookMs;
    this.held = previous?.held;
    // A native client shows itself only as it dials. By then a wait would have skipped the old member's session.
    if (this.held && this.expectsGroup) this.hold(this.held.holds, { name: this.held.name });
  }

  requested(api: ApiName): void {
    this.hasConnected = true;
    if (!this.isAtWork && (api === 'Produce' || api === 'Fetch' || JOINING.test(api))) {
      this.isAtWork = true;
      this.tookMs = realNow() - this.startedAt;
    }
    const isFirstJoin = !this.hasJoined && JOINING.test(api);
    this.hasJoined ||= isFirstJoin;
    this.expectsGroup ||= this.hasJoined;
    if (this.awaitsAdmission ? ADMITTED.test(api) : this.isComplete) this.end();
    if (isFirstJoin && !this.timeSkips) this.holdUntilAdmitted();
  }

  hold(holds: Holds, owner: HoldOwner): void {
    this.held = { holds, name: owner.name };
    this.end();
    if (this.isComplete) return;
    const { expectsGroup, tookMs, startedAt } = this;
    const isAllowed = () => tookMs === undefined || realNow() < startedAt + allowanceAfter(tookMs);
    this.release = holds.acquire({
      owner,
      yieldsToAdvance: true,
      ...(expectsGroup
        ? { kind: 'rejoin', name: 'its consumer to join its group again' }
        : { kind: 'background', name: 'its client to get to work', isActive: isAllowed }),
    });
  }

  end(): void {
    this.release?.();
    this.release = undefined;
    this.awaitsAdmission = false;
  }

  /** A real coordinator turns it away while it loads. Its group then shows no sign of it, until it asks again. */
  private holdUntilAdmitted(): void {
    const { held } = this;
    if (!held) return;
    const until = realNow() + ADMISSION_MS;
    this.awaitsAdmission = true;
    this.release = held.holds.acquire({
      owner: { name: held.name },
      kind: 'background',
      name: 'its consumer to be let into its group',
      yieldsToAdvance: true,
      isActive: () => realNow() < until,
    });
  }

  private get isComplete(): boolean {
    return this.expectsGroup ? this.hasJoined : this.isAtWork;
  }
}
