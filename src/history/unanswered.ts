import type { Request } from '../kafka/protocol/apis.js';
import type { History } from './history.js';
import type { Link } from './traffic.js';

/** For each connection, its latest request if that has had no answer. The map is kept up to date. */
export function watchUnanswered(history: Pick<History, 'watch'>): ReadonlyMap<Link, Request> {
  const unanswered = new Map<Link, Request>();
  const answered = (link: Link, { correlationId }: Request) =>
    unanswered.get(link)?.correlationId === correlationId && unanswered.delete(link);
  history.watch({
    // What a client had sent is still served once it has gone.
    requested: (link, request) => link.isOpen && unanswered.set(link, request),
    applied: (link, request, response) => response === undefined && answered(link, request),
    responded: answered,
    closed: (link) => unanswered.delete(link),
  });
  return unanswered;
}
