import type { History } from '../history/history.js';
import type { Link } from '../history/traffic.js';
import type { Settings } from '../kafka/cluster/config/setting.js';
import type { ApiName, Request } from '../kafka/protocol/apis.js';

/** Members learn of every change through heartbeats, so with Kafka's times a test in real time would crawl. */
const FOR_REAL_TIME: Partial<Record<ApiName, Settings>> = {
  ConsumerGroupHeartbeat: { 'consumer.heartbeat.interval.ms': '100', 'consumer.assignment.interval.ms': '0' },
  ShareGroupHeartbeat: { 'share.heartbeat.interval.ms': '100', 'share.assignment.interval.ms': '0' },
  StreamsGroupHeartbeat: {
    'streams.heartbeat.interval.ms': '100',
    'streams.assignment.interval.ms': '0',
    'streams.initial.rebalance.delay.ms': '0',
  },
};
/** A classic client may be a member of a consumer group, and then chooses its own heartbeat interval. */
const FOR_CLASSIC_MEMBER: Settings = { 'consumer.assignment.interval.ms': '0' };

/** Chooses shorter defaults for a group's settings while a member that lives in real time is connected. */
export class GroupDefaults {
  /** By group. */
  private readonly wanted = new Map<string, Map<Link, Settings>>();
  private readonly consumerGroups = new Set<string>();

  constructor(history: Pick<History, 'watch'>) {
    history.watch({
      requested: (link, request) => this.requested(link, request),
      closed: (link) => this.closed(link),
      prune: (event) => event.type === 'group' && event.state === 'Dead' && this.consumerGroups.delete(event.group),
    });
  }

  readonly of = (groupId: string): Settings | undefined => {
    let found: Settings | undefined;
    for (const [{ owner }, settings] of this.wanted.get(groupId) ?? []) {
      const applies = settings !== FOR_CLASSIC_MEMBER || this.consumerGroups.has(groupId);
      if (applies && owner.presence === 'connected') found = { ...found, ...settings };
    }
    return found;
  };

  private requested(link: Link, { api, body }: Request): void {
    const settings = api === 'JoinGroup' ? FOR_CLASSIC_MEMBER : FOR_REAL_TIME[api];
    if (!settings || !('groupId' in body) || !body.groupId) return;
    if (api === 'ConsumerGroupHeartbeat') this.consumerGroups.add(body.groupId);
    if (link.owner.presence !== 'connected') return;
    this.wanted.set(body.groupId, (this.wanted.get(body.groupId) ?? new Map<Link, Settings>()).set(link, settings));
  }

  private closed(link: Link): void {
    for (const [groupId, links] of this.wanted) if (links.delete(link) && links.size === 0) this.wanted.delete(groupId);
  }
}
