import type { History } from '../../history/history.js';
import { isIdle } from '../../history/idle.js';
import type { Link } from '../../history/traffic.js';
import type { ApiName, Request, Response } from '../../kafka/protocol/apis.js';
import { realNow } from '../time/real-time.js';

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

interface Moment {
  readonly time: number;
  readonly realTime: number;
}

/** Tells a cluster in which something is going on from one in which clients merely stay alive. */
export class Progress {
  /** The real time at which anything but routine last happened. */
  lastAt = realNow();
  /** As `lastAt`, for the doings of clients that live in real time. */
  lastRealTimeAt = Number.NEGATIVE_INFINITY;
  /** When something was last written, committed or rebalanced. */
  lastChange: Moment;
  /** By group, and then by partition. */
  private readonly committed = new Map<string, Map<string, number>>();

  constructor(
    history: History,
    private readonly now: () => number,
  ) {
    this.lastChange = { time: now(), realTime: this.lastAt };
    history.watch({
      opened: (link) => this.noteRealTime(link),
      applied: (link, request, response) => this.applied(link, request, response),
      prune: (event) => event.type === 'group' && event.state === 'Dead' && this.committed.delete(event.group),
    });
    history.onRecord(({ type }) => this.note(type === 'group' || type === 'transaction'));
  }

  note(isChange: boolean): void {
    this.lastAt = realNow();
    if (isChange) this.lastChange = { time: this.now(), realTime: this.lastAt };
  }

  private applied(link: Link, request: Request, response: Response | undefined): void {
    if (isIdle(request, response) || request.api === 'Metadata' || this.repeatsCommit(request)) return;
    this.note(CHANGING_APIS.has(request.api));
    this.noteRealTime(link);
  }

  private noteRealTime(link: Link): void {
    if (link.owner.presence === 'connected') this.lastRealTimeAt = realNow();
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
