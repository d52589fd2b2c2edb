import type { Marker } from '../protocol/records/marker.js';
import { type MetadataChange, topicView } from './controller/metadata-image.js';
import type { Coordinator, TopicPartition } from './coordinator-host.js';
import { LedPartition } from './led-partition.js';
import type { ReplicaHost } from './replication/replica-host.js';

interface Role {
  readonly coordinator: Coordinator;
  /** The leader epoch of each partition that it was elected for. */
  readonly epochs: Map<number, number>;
}

/** Tells a broker's coordinators which partitions of their topics it leads. */
export class CoordinatorRoles {
  private readonly roles: Map<string, Role>;

  constructor(
    private readonly node: ReplicaHost,
    coordinators: readonly Coordinator[],
  ) {
    this.roles = new Map(coordinators.map((coordinator) => [coordinator.topic, { coordinator, epochs: new Map() }]));
  }

  apply({ deleted, grown, partitions }: MetadataChange): void {
    for (const topic of deleted) {
      const role = this.roles.get(topic.name);
      if (role) for (const partition of role.epochs.keys()) resign(role, partition);
    }
    for (const { topic, partition, state } of partitions) {
      const role = this.roles.get(topic.name);
      if (!role) continue;
      if (state.leader !== this.node.id) resign(role, partition);
      else if (role.epochs.get(partition) !== state.leaderEpoch) {
        role.epochs.set(partition, state.leaderEpoch);
        role.coordinator.elected(new LedPartition(this.node, role.epochs, topic, partition, state.leaderEpoch));
      }
    }
    if (grown.length === 0 && deleted.length === 0) return;
    for (const { coordinator } of this.roles.values()) {
      coordinator.topicsChanged?.(grown.map(topicView), deleted.map(topicView));
    }
  }

  markerAppended({ topic, partition }: TopicPartition, marker: Marker, offset: number): void {
    this.roles.get(topic)?.coordinator.markerAppended?.(partition, marker, offset);
  }
}

function resign({ coordinator, epochs }: Role, partition: number): void {
  if (epochs.delete(partition)) coordinator.resigned(partition);
}
