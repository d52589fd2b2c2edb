import { Errors } from '../../protocol/error-codes.js';
import type { Uuid } from '../../protocol/tables.js';
import type { MetadataChange, PartitionImage, TopicImage } from '../controller/metadata-image.js';
import type { Disk, LogView } from './disk.js';
import { NewReplicas } from './new-replicas.js';
import { Replica } from './replica.js';
import type { ReplicaHost } from './replica-host.js';

/**
 * The replicas on one run of a broker. A partition that nothing has happened to is empty everywhere and in sync, so it
 * gets no replica and no log until a request, its leader or a change of state calls for one.
 */
export class ReplicaManager {
  readonly startedAt: number;
  readonly incoming: NewReplicas;
  private readonly replicas = new Map<Uuid, Map<number, Replica>>();
  /** Followers whose fetch got no answer. */
  private readonly blocked = new Set<Replica>();
  /** Topics that a leader had records of before this broker had heard of them. */
  private readonly awaited = new Set<Uuid>();

  constructor(
    private readonly node: ReplicaHost,
    private readonly disk: Disk,
  ) {
    this.startedAt = node.clock.now();
    this.incoming = new NewReplicas(node);
    node.onShutdown(
      node.interconnect.linksChanged.listen(() => {
        for (const replica of this.blocked) replica.fetchSoon();
        if (!node.interconnect.blocksAnyFetch) return;
        for (const { topic, partition, state } of node.metadata.partitions()) {
          if (this.leadsBlockedFollower(state)) this.open(topic, partition);
        }
      }),
    );
  }

  /** The local replica, or the error for a request that needs one. */
  find(name: string, partition: number): Replica | number {
    const topic = this.node.metadata.topic(name);
    if (!topic?.partitions[partition]) return Errors.UNKNOWN_TOPIC_OR_PARTITION;
    return this.open(topic, partition) ?? Errors.NOT_LEADER_OR_FOLLOWER;
  }

  findById(topicId: Uuid, partition: number): Replica | undefined {
    const topic = this.node.metadata.topicById(topicId);
    return topic && this.open(topic, partition);
  }

  storedLog(topicId: Uuid, partition: number): LogView | undefined {
    return this.disk.find(topicId, partition);
  }

  /** Stands for the answer to a follower's long poll: its leader has something new. */
  wake(topicId: Uuid, partition: number): void {
    const replica = this.node.serving ? this.findById(topicId, partition) : undefined;
    if (replica) replica.fetchSoon();
    else this.awaited.add(topicId);
  }

  setBlocked(replica: Replica, blocked: boolean): void {
    if (blocked) this.blocked.add(replica);
    else this.blocked.delete(replica);
  }

  /** Deletes what was deleted or moved away while the broker was down. */
  dropStrayLogs(): void {
    const { id, metadata } = this.node;
    for (const { topicId, partition } of this.disk.partitions()) {
      if (!metadata.topicById(topicId)?.partitions[partition]?.replicas.includes(id)) this.remove(topicId, partition);
    }
  }

  apply(change: MetadataChange): void {
    for (const { id } of change.deleted) {
      for (const partition of this.replicas.get(id)?.keys() ?? []) this.remove(id, partition);
      this.replicas.delete(id);
      this.awaited.delete(id);
    }
    for (const topic of change.configured) this.disk.configure(topic);
    for (const partition of change.partitions) this.update(partition);
    for (const { topic } of change.partitions) this.awaited.delete(topic.id);

    // Another minimum ISR may free a high watermark, and an unfenced broker may join an ISR.
    const everyTopic = change.settings || change.brokers.length > 0;
    for (const topicId of everyTopic ? this.replicas.keys() : change.configured.map(({ id }) => id)) {
      for (const replica of this.replicas.get(topicId)?.values() ?? []) {
        replica.leadership?.reconsider();
        replica.housekeeping.reconsider();
      }
    }
  }

  private update({ topic, partition, state }: PartitionImage): void {
    const replica = this.replicas.get(topic.id)?.get(partition);
    if (!state.replicas.includes(this.node.id)) this.remove(topic.id, partition);
    else if (replica) replica.update(state);
    else if (state.partitionEpoch > 0 || state.isr.length < state.replicas.length) this.open(topic, partition);
    else if (this.awaited.has(topic.id) || this.leadsBlockedFollower(state)) this.open(topic, partition);
  }

  /** A follower's lag counts from its last fetch, so its leader must be there to note the time. */
  private leadsBlockedFollower({ leader, replicas }: PartitionImage['state']): boolean {
    const { id, interconnect } = this.node;
    if (leader !== id || !interconnect.blocksAnyFetch) return false;
    return replicas.some((other) => other !== id && interconnect.fetchesBlockedSince(other, id) !== undefined);
  }

  private open(topic: TopicImage, partition: number): Replica | undefined {
    const existing = this.replicas.get(topic.id)?.get(partition);
    const state = topic.partitions[partition];
    if (existing || !state?.replicas.includes(this.node.id)) return existing;
    const log = this.disk.findOrCreate(topic, partition, this.node.id);
    const replica = new Replica(this.node, { topic, partition, state }, log);
    this.replicas.set(topic.id, (this.replicas.get(topic.id) ?? new Map<number, Replica>()).set(partition, replica));
    return replica;
  }

  private remove(topicId: Uuid, partition: number): void {
    const replicas = this.replicas.get(topicId);
    replicas?.get(partition)?.close();
    replicas?.delete(partition);
    this.disk.remove(topicId, partition);
  }
}
