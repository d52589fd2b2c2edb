import type { History } from '../../history/history.js';
import { isIdle } from '../../history/idle.js';
import type { Link } from '../../history/traffic.js';
import type { ApiName, Request, Response } from '../../kafka/protocol/apis.js';
import { realNow } from '../time/real-time.js';
import type { Stopwatch } from '../time/stopwatch.js';
import { ClientStopwatch } from './client-stopwatch.js';
import type { Moment } from './moment.js';
import { Paces } from './paces.js';

/** What writes, commits or rebalances, where it is not idle. */
const CHANGING_APIS = new Set<ApiName>([
  'Produce',
  'OffsetCommit',
  'TxnOffsetCommit',
  'EndTxn',
  'JoinGroup',
  'SyncGroup',
  'LeaveGroup',
  'ConsumerGroupHeartbeat',
  'ShareAcknowledge',
  'ShareGroupHeartbeat',
  'StreamsGroupHeartbeat',
]);

/** A real-time client that has been silent for less than this may only be backing off. */
export const LONGEST_BACKOFF_MS = 1200;

/** Tells a cluster in which something is going on from one in which clients merely stay alive. */
export class Progress {
  /** Grows whenever anything but routine happens. */
  count = 0;
  /** As `count`, for the doings of clients that live in real time. */
  realTimeActions = 0;
  /** When something was last written, committed or rebalanced. */
  lastChange: Moment;
  readonly paces = new Paces(() => this.moment());
  private readonly stopwatch: ClientStopwatch;
  private lastRealTimeActionAt = Number.NEGATIVE_INFINITY;
  /** By group, and then by partition. */
  private readonly committed = new Map<string, Map<string, number>>();

  constructor(
    history: History,
    private readonly now: () => number,
    stopwatch: Stopwatch,
  ) {
    this.stopwatch = new ClientStopwatch(stopwatch);
    history.watch(this.stopwatch);
    this.lastChange = this.moment();
    history.watch({
      opened: (link) => this.noteRealTime(link),
      requested: (link, request) => this.paces.requested(link, request),
      applied: (link, request, response) => this.applied(link, request, response),
      prune: (event) => event.type === 'group' && event.state === 'Dead' && this.committed.delete(event.group),
    });
    history.onRecord((happening) => {
      this.paces.note(happening);
      if (happening.type !== 'call') this.note(happening.type === 'group' || happening.type === 'transaction');
      else if (!happening.idle) this.note(happening.change === 'applied' && happening.writes);
    });
  }

  get isRealTimeClientActive(): boolean {
    return realNow() - this.lastRealTimeActionAt < LONGEST_BACKOFF_MS || this.stopwatch.isStopped;
  }

  /** Whether a process that lives in real time may be working on a record, or is being kept from running. */
  get isRealTimeProcessBusy(): boolean {
    return this.stopwatch.isStopped || this.paces.isAnyAtWork;
  }

  moment(): Moment {
    return { time: this.now(), realTime: this.stopwatch.read() };
  }

  /** Time passes for a reason, though nothing happens. */
  noteWaiting(): void {
    this.note(false);
  }

  private note(isChange: boolean): void {
    this.count++;
    if (isChange) this.lastChange = this.moment();
  }

  private applied(link: Link, request: Request, response: Response | undefined): void {
    if (isIdle(request, response) || request.api === 'Metadata' || this.repeatsCommit(request)) return;
    this.note(CHANGING_APIS.has(request.api));
    this.noteRealTime(link);
    this.paces.acted(link, request, response);
  }

  private noteRealTime(link: Link): void {
    if (link.owner.presence !== 'connected') return;
    this.realTimeActions++;
    this.lastRealTimeActionAt = realNow();
  }

  /** Some clients commit on a timer, whether they have read anything or not. */
  private repeatsCommit(request: Request): boolean {
    if (request.api !== 'OffsetCommit') return false;
    const committed = this.committed.get(request.body.groupId) ?? new Map<string, number>();
    this.committed.set(request.body.groupId, committed);
    let repeats = true;
    for (const { name, topicId, partitions } of request.body.topics) {
      for (const { partitionIndex, committedOffset } of partitions) {
        const key = `${partitionIndex} ${topicId} ${name}`;
        repeats &&= committed.get(key) === committedOffset;
        committed.set(key, committedOffset);
      }
    }
    return repeats;
  }
}
