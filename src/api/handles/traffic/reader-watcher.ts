import type { History } from '../../../history/history.js';
import { commitParts, nameOf, type OffsetPart, placeName } from '../../../history/parts.js';
import type { Link, TrafficObserver } from '../../../history/traffic.js';
import type { Request, Response } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import { partitionKey } from './fetch-watcher.js';

/** How far a client has come in one partition. */
export interface Position {
  /** Where it last asked to read. A client asks for more once it is done with what it has, or has queued that. */
  offset: number;
  /** How often it was given the records there. */
  deliveries: number;
  /** Where the first records that it was given began. */
  firstDelivered: number | undefined;
}

/** The last offset that a client asked to commit for a partition. */
interface AskedCommit extends OffsetPart {
  readonly group: string;
  /** Whether it has asked for the records from there on since. */
  hasGoneOn: boolean;
  /** Set once it has landed, a later one has, or the client has gone back to read its records again. */
  isSuperseded: boolean;
}

/** One client, across its connections, as far as the wire tells them apart. */
export class Reader {
  readonly links = new Set<Link>();
  /** By `partitionKey`. */
  readonly positions = new Map<string, Position>();
  /** For each group that it has asked to join: whether it has said goodbye since. */
  readonly hasLeft = new Map<string, boolean>();
  /** By `placeName`. */
  readonly askedCommits = new Map<string, AskedCommit>();
  /** Since it last did anything else. A client that is busy with a record sends none, or has fetched ahead. */
  idleHeartbeats = 0;

  constructor(
    readonly name: string,
    readonly incarnation: object | undefined,
  ) {}
}

/** Knows what each consumer was given, and whether it came back for more. */
export class ReaderWatcher implements TrafficObserver {
  private readonly byClient = new Map<object | undefined, Map<string | undefined, Reader>>();
  private readonly byLink = new WeakMap<Link, Reader>();

  private readonly names = (id: string) => this.history.topicName(id);
  /** By name or by id. */
  private readonly fetchedTopics = new Set<string>();
  /** The topics that the test has written to, by `append` or with a client of its own. */
  readonly inputs = new Set<string>();
  /** The processes that have fetched or produced, at any start. */
  private readonly workers = new Set<string | undefined>();
  /** The processes whose latest start has had a record. Each timer that an app sets asks for this. */
  private readonly receivers = new Set<string>();

  constructor(private readonly history: Pick<History, 'watch' | 'onRecord' | 'topicName'>) {
    history.watch(this);
    history.onRecord((happening) => {
      if (happening.type === 'process' && happening.change === 'started') this.restarted(happening.process);
    });
  }

  /** Of a process, only its latest start counts. */
  get readers(): Reader[] {
    return [...this.byClient.values()].flatMap((readers) => [...readers.values()]);
  }

  get topicsRead(): string[] {
    return [...new Set([...this.fetchedTopics].map((key) => this.history.topicName(key) ?? key))];
  }

  readerOf(link: Link | undefined): Reader | undefined {
    return link && this.byLink.get(link);
  }

  isRead(topic: string): boolean {
    return [...this.fetchedTopics].some((key) => key === topic || this.history.topicName(key) === topic);
  }

  /** The commits that a group's processes have sent and then gone on from, and that never landed. */
  commitsLeftBehind(group: string): OffsetPart[] {
    const asked = this.readers.flatMap(({ incarnation, askedCommits }) =>
      incarnation ? [...askedCommits.values()] : [],
    );
    return asked.filter((commit) => commit.group === group && commit.hasGoneOn && !commit.isSuperseded);
  }

  hasWorked(process: string): boolean {
    return this.workers.has(process);
  }

  isDoneWithRecords(process: string): boolean {
    const positions = this.positionsOf(process);
    return positions.length > 0 && positions.every(({ deliveries }) => deliveries === 0);
  }

  wasGivenRecords(process: string): boolean {
    return this.receivers.has(process);
  }

  hasCommittedAll(process: string): boolean {
    const own = this.readers.filter(({ name, incarnation }) => incarnation && name === process);
    return own.every(({ positions, askedCommits }) =>
      [...positions].every(([key, { offset, deliveries, firstDelivered }]) => {
        const [topic = '', partition] = key.split('/');
        const place = placeName({ topic: this.names(topic) ?? topic, partition: Number(partition) });
        return firstDelivered === undefined || (deliveries === 0 && Number(askedCommits.get(place)?.offset) >= offset);
      }),
    );
  }

  requested(link: Link, request: Request): void {
    if (!link.isOpen) return;
    const reader = this.byLink.get(link) ?? this.add(link);
    switch (request.api) {
      case 'Fetch':
        this.workers.add(link.process);
        for (const topic of request.body.topics) {
          this.fetchedTopics.add(topic.topic || topic.topicId);
          for (const { partition, fetchOffset: offset } of topic.partitions) {
            const key = partitionKey(request, topic, partition);
            const position = reader.positions.get(key);
            const asked = reader.askedCommits.get(placeName({ topic: nameOf(topic, this.names), partition }));
            if (asked) asked.hasGoneOn = offset >= asked.offset;
            if (asked && position && offset < Math.min(position.offset, asked.offset)) asked.isSuperseded = true;
            if (position?.offset === offset) continue;
            reader.positions.set(key, { offset, deliveries: 0, firstDelivered: position?.firstDelivered });
            reader.idleHeartbeats = 0;
          }
        }
        return;
      case 'OffsetCommit':
        for (const { topic, partition, offset } of commitParts(request, undefined, this.names)) {
          const asked = {
            topic,
            partition,
            offset,
            group: request.body.groupId,
            hasGoneOn: false,
            isSuperseded: false,
          };
          reader.askedCommits.set(placeName(asked), asked);
        }
        return;
      case 'Heartbeat':
        reader.idleHeartbeats++;
        return;
      case 'ConsumerGroupHeartbeat':
      case 'StreamsGroupHeartbeat':
        reader.hasLeft.set(request.body.groupId, request.body.memberEpoch < 0);
        reader.idleHeartbeats = request.body.memberEpoch > 0 ? reader.idleHeartbeats + 1 : 0;
        return;
      case 'JoinGroup':
      case 'LeaveGroup':
        reader.hasLeft.set(request.body.groupId, request.api === 'LeaveGroup');
        reader.idleHeartbeats = 0;
        return;
      case 'ShareFetch':
        this.workers.add(link.process);
        for (const { topicId } of request.body.topics) this.fetchedTopics.add(topicId);
        return;
      case 'Produce':
        this.workers.add(link.process);
        reader.idleHeartbeats = 0;
        for (const { name, topicId } of link.process === undefined ? request.body.topicData : []) {
          this.inputs.add(name || String(this.history.topicName(topicId)));
        }
    }
  }

  /** From here on the broker's offset is the truth, also if it is lower, or is later set back. */
  applied(_link: Link, request: Request, response: Response | undefined): void {
    if (request.api !== 'OffsetCommit') return;
    for (const part of commitParts(request, response, this.names)) {
      for (const { askedCommits } of part.errorCode === Errors.NONE ? this.readers : []) {
        const asked = askedCommits.get(placeName(part));
        if (asked?.group === request.body.groupId) asked.isSuperseded = true;
      }
    }
  }

  responded(link: Link, request: Request, response: Response): void {
    const reader = response.api === 'Fetch' ? this.byLink.get(link) : undefined;
    if (!reader || response.api !== 'Fetch') return;
    for (const topic of response.body.responses) {
      for (const { partitionIndex, records } of topic.partitions) {
        if (!records?.some((piece) => piece.length > 0)) continue;
        const position = reader.positions.get(partitionKey(request, topic, partitionIndex));
        if (!position) continue;
        position.deliveries++;
        position.firstDelivered ??= position.offset;
        if (reader.incarnation && this.byClient.has(reader.incarnation)) this.receivers.add(reader.name);
        reader.idleHeartbeats = 0;
      }
    }
  }

  /** A client that is no process's is gone with its last connection. */
  closed(link: Link): void {
    const reader = this.byLink.get(link);
    reader?.links.delete(link);
    if (!reader || reader.links.size > 0 || link.incarnation) return;
    const plain = this.byClient.get(undefined);
    for (const [clientId, other] of plain ?? []) if (other === reader) plain?.delete(clientId);
  }

  private positionsOf(process: string): Position[] {
    const own = this.readers.filter(({ name, incarnation }) => incarnation && name === process);
    return own.flatMap(({ positions }) => [...positions.values()]);
  }

  private restarted(process: string): void {
    this.receivers.delete(process);
    for (const { name, incarnation } of this.readers)
      if (incarnation && name === process) this.byClient.delete(incarnation);
  }

  private add(link: Link): Reader {
    const { incarnation, clientId, process } = link;
    const readers = this.byClient.get(incarnation) ?? new Map<string | undefined, Reader>();
    const reader = readers.get(clientId) ?? new Reader(process ?? `the client "${clientId ?? ''}"`, incarnation);
    this.byClient.set(incarnation, readers.set(clientId, reader));
    this.byLink.set(link, reader);
    reader.links.add(link);
    return reader;
  }
}
