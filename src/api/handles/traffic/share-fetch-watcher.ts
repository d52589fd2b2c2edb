import type { Link, TrafficObserver } from '../../../history/traffic.js';
import type { Request, Response } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Uuid } from '../../../kafka/protocol/tables.js';

/** The partitions of a share session, each with whether its leader is serving it yet. */
type Session = Map<string, boolean>;

/** Knows which member of a share group is being served which partition, on a connection that is open. */
export class ShareFetchWatcher implements TrafficObserver {
  private readonly sessions = new Map<Link, Map<string, Session>>();

  /** A leader fixes a new group's start only after loading its state, so a request alone proves nothing. */
  applied(link: Link, request: Request, response: Response | undefined): void {
    if (request.api !== 'ShareFetch' || response?.api !== 'ShareFetch') return;
    if (!link.isOpen || response.body.errorCode !== Errors.NONE) return;
    const { groupId, memberId, shareSessionEpoch, topics, forgottenTopicsData } = request.body;
    const ofLink = this.sessions.get(link) ?? new Map<string, Session>();
    const session: Session = (shareSessionEpoch > 0 && ofLink.get(`${groupId}/${memberId}`)) || new Map();
    this.sessions.set(link, ofLink.set(`${groupId}/${memberId}`, session));

    // An answer leaves out a partition that is still loading, and later on one that is merely idle.
    for (const key of session.keys()) session.set(key, true);
    for (const { topicId, partitions } of topics) {
      for (const { partitionIndex } of partitions) {
        session.set(`${topicId}/${partitionIndex}`, session.has(`${topicId}/${partitionIndex}`));
      }
    }
    for (const { topicId, partitions } of response.body.responses) {
      for (const { partitionIndex, errorCode } of partitions)
        session.set(`${topicId}/${partitionIndex}`, errorCode === Errors.NONE);
    }
    for (const { topicId, partitions } of forgottenTopicsData) {
      for (const index of partitions) session.delete(`${topicId}/${index}`);
    }
  }

  closed(link: Link): void {
    this.sessions.delete(link);
  }

  isServed(groupId: string, memberId: string, topicId: Uuid, index: number): boolean {
    return [...this.sessions.values()].some((ofLink) =>
      ofLink.get(`${groupId}/${memberId}`)?.get(`${topicId}/${index}`),
    );
  }
}
