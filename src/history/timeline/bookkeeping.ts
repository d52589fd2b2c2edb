import type { CallEvent } from '../../base/events/call-events.js';
import type { GroupEvent } from '../../base/events/coordinator-events.js';
import type { Happening } from '../../base/events/events.js';
import type { MessageEvent } from '../../base/events/wire-events.js';
import { listOf, shortMemberId } from '../words.js';

type Change = Exclude<Happening, MessageEvent | CallEvent>;

/** Tells news from what goes without saying, repeats a line beside it, or concerns Kafka's own topics. */
export class Bookkeeping {
  private readonly creationTimes = new Map<string, number>();
  private readonly rosters = new Map<string, readonly string[]>();

  newsIn(event: Change, timeMs: number): Change | undefined {
    if (event.type === 'group') return this.newsOfGroup(event);
    if (event.type === 'topic') this.creationTimes.set(event.topic, timeMs);
    return this.isRoutine(event, timeMs) ? undefined : event;
  }

  private isRoutine(event: Change, timeMs: number): boolean {
    switch (event.type) {
      case 'topic':
        return event.topic.startsWith('__');
      case 'partition':
        return (
          event.topic.startsWith('__') || (event.leaderEpoch === 0 && this.creationTimes.get(event.topic) === timeMs)
        );
      case 'membership':
        return event.change === 'unfenced' && timeMs === 0;
      case 'transaction':
        return event.reason === undefined;
      default:
        return false;
    }
  }

  private newsOfGroup(event: GroupEvent): GroupEvent | undefined {
    const before = this.rosters.get(event.group);
    this.rosters.set(event.group, event.members);
    if (event.reason !== undefined) return event;
    const gone = (before ?? []).filter((member) => !event.members.includes(member));
    if (gone.length > 0) return { ...event, reason: `dropped ${listOf(gone.map(shortMemberId))}` };
    const isBirth = before === undefined && event.state === 'Empty';
    return isBirth || event.state === 'CompletingRebalance' ? undefined : event;
  }
}
