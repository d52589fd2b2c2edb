import type { Link, TrafficObserver } from '../../../history/traffic.js';
import type { Request, Response } from '../../../kafka/protocol/apis.js';
import type { Uuid } from '../../../kafka/protocol/tables.js';

const FIRST_VERSION_WITH_TOPIC_IDS = 13;

interface Fetcher {
  /** The partitions of its fetch session, which each request asks for without naming them. */
  readonly session: Set<string>;
  /** For each partition, the number of the last fetch that asked for it. */
  readonly lastFetch: Map<string, number>;
}

/** Names a partition as a fetch does: by its topic's name or, in later versions, by its id. */
export function partitionKey({ version }: Request, entry: { topic: string; topicId: Uuid }, index: number): string {
  return `${version >= FIRST_VERSION_WITH_TOPIC_IDS ? entry.topicId : entry.topic}/${index}`;
}

/** Whether two connections may be one client's, as far as the wire tells. */
export function isSameClient(a: Link, b: Link): boolean {
  return a.incarnation === b.incarnation && a.clientId === b.clientId;
}

/** Knows which open connection asked for which partition, and when. */
export class FetchWatcher implements TrafficObserver {
  /** How many fetches there have been. */
  count = 0;
  hasDeliveredRecords = false;
  private readonly fetchers = new Map<Link, Fetcher>();

  requested(link: Link, request: Request): void {
    if (request.api !== 'Fetch') return;
    const { topics, forgottenTopicsData, sessionEpoch } = request.body;
    const fetcher: Fetcher = this.fetchers.get(link) ?? { session: new Set(), lastFetch: new Map() };
    this.fetchers.set(link, fetcher);
    const { session, lastFetch } = fetcher;
    if (sessionEpoch <= 0) session.clear();
    for (const topic of topics)
      for (const { partition } of topic.partitions) session.add(partitionKey(request, topic, partition));
    for (const topic of forgottenTopicsData)
      for (const index of topic.partitions) session.delete(partitionKey(request, topic, index));
    this.count++;
    for (const key of session) lastFetch.set(key, this.count);
  }

  applied(_link: Link, _request: Request, response: Response | undefined): void {
    if (response?.api !== 'Fetch' && response?.api !== 'ShareFetch') return;
    this.hasDeliveredRecords ||= response.body.responses.some(({ partitions }) =>
      partitions.some(({ records }) => records?.some((piece) => piece.length > 0)),
    );
  }

  closed(link: Link): void {
    this.fetchers.delete(link);
  }

  /** For each of a client's connections that has fetched a partition, the number of its last such fetch. */
  lastFetches(client: Link, topic: { name: string; id: Uuid }, index: number): number[] {
    return [...this.fetchers]
      .filter(([link]) => isSameClient(link, client))
      .flatMap(
        ([, { lastFetch }]) => lastFetch.get(`${topic.id}/${index}`) ?? lastFetch.get(`${topic.name}/${index}`) ?? [],
      );
  }
}
