import type { Request, Response } from '../../kafka/protocol/apis.js';
import { incompleteHistory } from '../dropped.js';
import type { Entry, Exchange, ExchangeEntry, Recording } from '../entries.js';
import {
  commitParts,
  fetchPositions,
  nameOf,
  type OffsetPart,
  type Place,
  placeName,
  readParts,
  writeParts,
} from '../parts.js';
import { whoIs } from '../words.js';
import type { Witness } from './anomaly.js';
import { type PlacedBatch, placeBatch } from './placed-batch.js';

interface Fact {
  readonly by: Witness;
  /** The position of its entry, as many things happen in one millisecond. */
  readonly order: number;
}

/** One attempt to write a batch. Its offsets mean something only if it was appended. */
export interface Write extends Fact, PlacedBatch {
  readonly acks: number;
  readonly isAppended: boolean;
  readonly isAcknowledged: boolean;
  /** Absent for the test's own. */
  readonly exchange: Exchange | undefined;
}

/** A batch that reached a consumer. */
export interface Read extends Fact, PlacedBatch {
  /** A fetch that starts inside a batch gets all of it, and the client drops what comes before this. */
  readonly fromOffset: number;
  readonly isReadCommitted: boolean;
  /** The broker listed it as aborted, so the client drops it. */
  readonly isSkipped: boolean;
}

export interface Position extends Fact, OffsetPart {}

export interface Commit extends Position {
  readonly group: string;
  readonly exchange: Exchange | undefined;
}

/** What clients and the test wrote, read and committed, in order, but for topics that were deleted afterwards. */
export class Facts {
  writes: Write[] = [];
  reads: Read[] = [];
  positions: Position[] = [];
  commits: Commit[] = [];
  /** Whether any record was ever written or read, in a deleted topic too. */
  hasRecords = false;
  /** A fetch session names a partition only when its position has changed. */
  private readonly sessionPositions = new Map<string, number>();

  constructor(private readonly recording: Recording) {
    if (recording.dropped) throw incompleteHistory('the whole history', recording.dropped);
    const committed = new Set<Exchange>();
    for (const [order, entry] of recording.entries.entries()) {
      const timeMs = entry.time - recording.startTime;
      this.forgetTopics(this.topicsDeletedBy(entry));
      if (entry.kind === 'own-call') {
        const fact = { order, by: { who: 'test', timeMs } };
        this.addWrites(fact, entry.request, entry.response, entry.response);
        this.addCommits(fact, entry.request, entry.response);
      } else if (entry.kind !== 'happening') {
        const { exchange } = entry;
        const { link, request, outcome, response } = exchange;
        const fact = { order, by: { who: whoIs(link, request.clientId), timeMs } };
        if (request.api === 'Fetch' || request.api === 'ShareFetch') this.addFetch(fact, entry);
        else if (entry.kind === 'request') this.addWrites(fact, request, outcome, response, exchange);
        else if (!committed.has(exchange)) this.addCommits(fact, request, outcome, exchange);
        if (entry.kind === 'applied') committed.add(exchange);
      }
    }
  }

  /** The partitions whose logs the checks need. */
  places(): Place[] {
    const facts = [...this.writes.filter(({ isAppended }) => isAppended), ...this.reads, ...this.commits];
    return [
      ...new Map(facts.map(({ topic, partition }) => [placeName({ topic, partition }), { topic, partition }])).values(),
    ];
  }

  private addWrites(fact: Fact, request: Request, outcome?: Response, response?: Response, exchange?: Exchange): void {
    if (request.api !== 'Produce') return;
    const { acks } = request.body;
    const told = writeParts(request, response, this.recording.topicName);
    for (const [index, part] of writeParts(request, outcome, this.recording.topicName).entries()) {
      const isAppended = part.answer?.errorCode === 0 && part.answer.baseOffset >= 0;
      const isAcknowledged = isAppended && told[index]?.answer?.errorCode === 0;
      this.hasRecords ||= isAppended || (acks === 0 && Boolean(exchange?.isApplied));
      // Kafka takes one batch for each partition of a request.
      for (const head of part.batches.slice(0, 1)) {
        this.writes.push({
          ...fact,
          ...placeBatch(part, head, part.answer?.baseOffset),
          acks,
          isAppended,
          isAcknowledged,
          exchange,
        });
      }
    }
  }

  private addCommits(fact: Fact, request: Request, outcome: Response | undefined, exchange?: Exchange): void {
    if (request.api !== 'OffsetCommit' && request.api !== 'TxnOffsetCommit') return;
    for (const part of commitParts(request, outcome, this.recording.topicName)) {
      if (part.errorCode === 0 && part.offset >= 0)
        this.commits.push({ ...fact, ...part, group: request.body.groupId, exchange });
    }
  }

  private addFetch(fact: Fact, { kind, exchange: { link, request, response } }: ExchangeEntry): void {
    const keyOf = (place: Place) => `${link.id} ${placeName(place)}`;
    if (kind === 'request' && request.api === 'Fetch') {
      for (const position of fetchPositions(request, this.recording.topicName))
        this.positions.push({ ...fact, ...position });
    }
    if (kind !== 'response') return;
    const positions = request.api === 'Fetch' ? fetchPositions(request, this.recording.topicName) : [];
    for (const position of positions) this.sessionPositions.set(keyOf(position), position.offset);
    const isReadCommitted = request.api === 'Fetch' && request.body.isolationLevel === 1;
    for (const part of readParts(response, this.recording.topicName)) {
      let aborted = part.aborted;
      for (const batch of part.batches.map((head) => placeBatch(part, head))) {
        const isListed = ({ producerId, firstOffset }: (typeof aborted)[number]) =>
          producerId === batch.producerId && firstOffset <= batch.lastOffset;
        const isSkipped = batch.transactional && aborted.some(isListed);
        if (batch.marker === 'abort') aborted = aborted.filter((transaction) => !isListed(transaction));
        const fromOffset = Math.max(batch.baseOffset, this.sessionPositions.get(keyOf(part)) ?? 0);
        this.reads.push({ ...fact, ...batch, fromOffset, isReadCommitted, isSkipped });
        this.hasRecords = true;
      }
    }
  }

  private topicsDeletedBy(entry: Entry): string[] {
    if (entry.kind === 'happening') {
      const { happening } = entry;
      return happening.type === 'topic' && happening.change === 'deleted' ? [happening.topic] : [];
    }
    const answer = entry.kind === 'own-call' ? entry.response : entry.exchange.outcome;
    if (entry.kind === 'request' || answer?.api !== 'DeleteTopics') return [];
    return answer.body.responses
      .filter(({ errorCode }) => errorCode === 0)
      .map((topic) => nameOf(topic, this.recording.topicName));
  }

  private forgetTopics(topics: readonly string[]): void {
    if (topics.length === 0) return;
    const survives = ({ topic }: Place) => !topics.includes(topic);
    this.writes = this.writes.filter(survives);
    this.reads = this.reads.filter(survives);
    this.positions = this.positions.filter(survives);
    this.commits = this.commits.filter(survives);
  }
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
