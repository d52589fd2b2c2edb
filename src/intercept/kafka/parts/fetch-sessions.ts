import type { Link } from '../../../history/traffic.js';
import type { Request } from '../../../kafka/protocol/apis.js';
import { ZERO_UUID } from '../../../kafka/protocol/tables.js';
import { type Part, partsOf, type TopicNames } from './parts.js';

const SESSIONLESS_EPOCH = -1;

/**
 * An incremental fetch names a partition only when it changes, yet asks for all of its session's. Clients begin a new
 * session on each connection, so the requests alone tell what is in it.
 */
export class FetchSessions {
  private readonly sessions = new WeakMap<Link, Map<string, Part>>();

  constructor(readonly topicNames: TopicNames) {}

  /** Must see every request of a connection, in order. */
  note(link: Link, request: Request): void {
    if (request.api !== 'Fetch' && request.api !== 'ShareFetch') return;
    const epoch = sessionEpoch(request);
    if (epoch === SESSIONLESS_EPOCH) return;
    const session = (epoch > 0 && this.sessions.get(link)) || new Map<string, Part>();
    this.sessions.set(link, session);
    for (const part of partsOf(request, this.topicNames)) {
      if (part.partition !== undefined) session.set(`${part.topicId ?? part.topic} ${part.partition}`, part);
    }
    for (const forgotten of request.body.forgottenTopicsData) {
      const topic = 'topic' in forgotten && forgotten.topicId === ZERO_UUID ? forgotten.topic : forgotten.topicId;
      for (const partition of forgotten.partitions) session.delete(`${topic} ${partition}`);
    }
  }

  /** All that the connection's latest request asks for. */
  partsOf(link: Link, request: Request): Part[] {
    const isIncremental = (request.api === 'Fetch' || request.api === 'ShareFetch') && sessionEpoch(request) > 0;
    const session = isIncremental ? this.sessions.get(link) : undefined;
    return session?.size ? [...session.values()] : partsOf(request, this.topicNames);
  }
}

function sessionEpoch(request: Request<'Fetch' | 'ShareFetch'>): number {
  return request.api === 'Fetch' ? request.body.sessionEpoch : request.body.shareSessionEpoch;
}
