import { Errors } from '../../protocol/error-codes.js';
import type { BrokerConfig } from '../config/broker-config.js';
import type { Environment } from '../environment.js';
import type { PartitionFetch, PartitionRead } from './read-partition.js';

const NO_SESSION = 0;
const INITIAL_EPOCH = 0;
const FINAL_EPOCH = -1;
const MAX_INT32 = 2 ** 31 - 1;
/** A session that was used more recently than this keeps its place in a full cache. */
const EVICTABLE_AFTER_MS = 120_000;

type PartitionKey = Pick<PartitionFetch, 'topic' | 'topicId' | 'partition'>;

interface CachedPartition {
  fetch: PartitionFetch;
  /** What the client was last told. */
  told?: Pick<PartitionRead, 'highWatermark' | 'logStartOffset'>;
}

interface Session {
  readonly id: number;
  readonly usesTopicIds: boolean;
  readonly partitions: Map<string, CachedPartition>;
  nextEpoch: number;
  usedAt: number;
}

export interface SessionRequest {
  readonly sessionId: number;
  readonly sessionEpoch: number;
  readonly usesTopicIds: boolean;
  readonly partitions: readonly PartitionFetch[];
  readonly forgotten: readonly PartitionKey[];
}

/** One fetch, with all that its session adds. */
export interface FetchContext {
  readonly sessionId: number;
  readonly partitions: readonly PartitionFetch[];
  /** Those of the reads that go into the response. */
  report(reads: readonly PartitionRead[]): readonly PartitionRead[];
  /** What `report` would give, without taking it as told. */
  preview(reads: readonly PartitionRead[]): readonly PartitionRead[];
  /** Instead of `report`, for a throttled fetch, which opens no session. Gives the id to answer with. */
  withhold(): number;
}

/** Incremental fetch sessions (KIP-227): both sides mention a partition only when something about it changed. */
export class FetchSessions {
  /** The least recently used first. */
  private readonly sessions = new Map<number, Session>();

  constructor(
    private readonly environment: Environment,
    private readonly config: BrokerConfig,
  ) {}

  /** Gives an error code where the request does not continue a session. */
  open(request: SessionRequest): FetchContext | number {
    const { sessionId, sessionEpoch, usesTopicIds } = request;
    if (sessionEpoch === INITIAL_EPOCH || sessionEpoch === FINAL_EPOCH) {
      this.sessions.delete(sessionId);
      const session = sessionEpoch === INITIAL_EPOCH ? this.create(usesTopicIds) : undefined;
      return session ? this.continue(session, request) : sessionless(request.partitions);
    }
    const session = this.sessions.get(sessionId);
    if (!session) return Errors.FETCH_SESSION_ID_NOT_FOUND;
    if (session.nextEpoch !== sessionEpoch) return Errors.INVALID_FETCH_SESSION_EPOCH;
    if (session.usesTopicIds !== usesTopicIds) return Errors.FETCH_SESSION_TOPIC_ID_ERROR;
    return this.continue(session, request);
  }

  private create(usesTopicIds: boolean): Session | undefined {
    const { clock, random } = this.environment;
    if (this.sessions.size >= this.config.get('max.incremental.fetch.session.cache.slots')) {
      const [oldest] = this.sessions.values();
      if (!oldest || clock.now() - oldest.usedAt <= EVICTABLE_AFTER_MS) return undefined;
      this.sessions.delete(oldest.id);
    }
    let id = NO_SESSION;
    while (id === NO_SESSION || this.sessions.has(id)) id = random.int(MAX_INT32);
    return { id, usesTopicIds, partitions: new Map(), nextEpoch: INITIAL_EPOCH, usedAt: clock.now() };
  }

  private continue(session: Session, request: SessionRequest): FetchContext {
    const { partitions } = session;
    const incremental = session.nextEpoch !== INITIAL_EPOCH;
    for (const fetch of request.partitions) {
      const cached = partitions.get(keyOf(fetch));
      const knownAs = cached?.fetch.knownAs ?? fetch.knownAs;
      partitions.set(keyOf(fetch), { ...cached, fetch: knownAs === fetch.knownAs ? fetch : { ...fetch, knownAs } });
    }
    if (incremental) for (const forgotten of request.forgotten) partitions.delete(keyOf(forgotten));
    this.sessions.delete(session.id);
    if (incremental && partitions.size === 0) return sessionless(request.partitions);
    session.nextEpoch = (session.nextEpoch % MAX_INT32) + 1;
    session.usedAt = this.environment.clock.now();
    this.sessions.set(session.id, session);
    return {
      sessionId: session.id,
      partitions: Array.from(partitions.values(), ({ fetch }) => fetch),
      report: (reads) => reads.filter((read) => noteRead(partitions, read, incremental)),
      preview: (reads) => reads.filter((read) => isNews(partitions.get(keyOf(read.fetch)), read)),
      withhold: () => {
        if (!incremental) this.sessions.delete(session.id);
        return incremental ? session.id : NO_SESSION;
      },
    };
  }
}

function isNews(cached: CachedPartition | undefined, read: PartitionRead): boolean {
  const told = cached?.told;
  const moved = told?.highWatermark !== read.highWatermark || told.logStartOffset !== read.logStartOffset;
  return moved || read.sizeInBytes > 0 || read.urgent;
}

/** Tells whether the read is news to the client. */
function noteRead(partitions: Session['partitions'], read: PartitionRead, incremental: boolean): boolean {
  const key = keyOf(read.fetch);
  const cached = partitions.get(key);
  if (!cached) return true;
  const { highWatermark, logStartOffset } = read;
  const news = isNews(cached, read);
  cached.told = { highWatermark, logStartOffset };
  if (!incremental || read.sizeInBytes > 0) {
    // A session starts in the order of its first answer. Later, a partition that had records goes to the back, so that
    // under a tight byte limit every partition gets its turn.
    partitions.delete(key);
    partitions.set(key, cached);
  }
  return news;
}

function sessionless(partitions: readonly PartitionFetch[]): FetchContext {
  const distinct = new Map(partitions.map((fetch) => [keyOf(fetch), fetch]));
  const all = (reads: readonly PartitionRead[]) => reads;
  return {
    sessionId: NO_SESSION,
    partitions: [...distinct.values()],
    report: all,
    preview: all,
    withhold: () => NO_SESSION,
  };
}

function keyOf({ topic, topicId, partition }: PartitionKey): string {
  return `${partition} ${topicId ?? topic}`;
}
