import { Errors } from '../../protocol/error-codes.js';
import type { NodeContext } from '../node-context.js';
import type { Member } from './share-partition.js';
import type { SharePartitions } from './share-partitions.js';
import { coordinatorKey, type ShareKey } from './state/state-records.js';

export const OPENING_EPOCH = 0;
export const CLOSING_EPOCH = -1;

export interface SessionMember extends Member {
  readonly groupId: string;
}

/** One member's dealings with one broker. Each request continues from the last. */
export class ShareSession {
  /** The one that the next request must name. */
  epoch = 1;
  private readonly partitions = new Map<string, { key: ShareKey; isNews: boolean }>();

  constructor(readonly member: SessionMember) {}

  get keys(): ShareKey[] {
    return Array.from(this.partitions.values(), ({ key }) => key);
  }

  update(added: readonly ShareKey[], forgotten: readonly ShareKey[], isNews: boolean): void {
    for (const key of added) {
      if (!this.partitions.has(coordinatorKey(key))) this.partitions.set(coordinatorKey(key), { key, isNews });
    }
    for (const key of forgotten) this.partitions.delete(coordinatorKey(key));
  }

  /** Whether an answer without records is worth sending: the first for a partition, an error, or the end of one. */
  noteAnswer(key: ShareKey, errorCode: number): boolean {
    const partition = this.partitions.get(coordinatorKey(key));
    const wasNews = partition?.isNews ?? false;
    if (partition) partition.isNews = errorCode !== Errors.NONE;
    return wasNews || errorCode !== Errors.NONE;
  }
}

/** The share sessions of one run of a broker. */
export class ShareSessions {
  private readonly sessions = new Map<string, ShareSession>();

  constructor(
    private readonly node: Pick<NodeContext, 'config' | 'serving'> & { readonly sharePartitions: SharePartitions },
  ) {}

  /** Replaces the member's session, whose records stay locked. Gives an error code if there is no room. */
  open(member: SessionMember): ShareSession | number {
    this.sessions.delete(nameOf(member));
    if (this.sessions.size >= this.node.config.get('group.share.max.share.sessions'))
      return Errors.SHARE_SESSION_LIMIT_REACHED;
    const session = new ShareSession(member);
    this.sessions.set(nameOf(member), session);
    return session;
  }

  /** The member's session, moved on to its next epoch, or an error code. */
  resume(member: SessionMember, epoch: number): ShareSession | number {
    if (epoch === OPENING_EPOCH) return Errors.INVALID_SHARE_SESSION_EPOCH;
    const session = this.sessions.get(nameOf(member));
    if (!session) return Errors.SHARE_SESSION_NOT_FOUND;
    if (epoch === CLOSING_EPOCH) return session;
    if (epoch !== session.epoch) return Errors.INVALID_SHARE_SESSION_EPOCH;
    session.epoch++;
    return session;
  }

  isOpen(session: ShareSession): boolean {
    return this.sessions.get(nameOf(session.member)) === session;
  }

  /** Releases what its member holds in its partitions. */
  close(session: ShareSession): void {
    if (!this.isOpen(session)) return;
    this.sessions.delete(nameOf(session.member));
    for (const key of session.keys) this.node.sharePartitions.find(key)?.releaseAll(session.member);
  }

  /** The connection on which the session was opened has closed. */
  disconnected(session: ShareSession): void {
    if (!this.node.serving) return;
    this.close(session);
    const { groupId } = session.member;
    const isInUse = [...this.sessions.values()].some(({ member }) => member.groupId === groupId);
    if (!isInUse) this.node.sharePartitions.forgetGroup(groupId);
  }
}

function nameOf({ groupId, memberId }: SessionMember): string {
  return `${groupId}\0${memberId}`;
}
