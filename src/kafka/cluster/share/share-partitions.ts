import type { Owner } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import { PartitionLead } from './partition-lead.js';
import type { ShareHost } from './share-host.js';
import type { SharePartition } from './share-partition.js';
import { coordinatorKey, type ShareKey } from './state/state-records.js';

/** The partitions that one run of a broker serves to share groups. Each is loaded when it is first fetched. */
export class SharePartitions {
  private readonly leads = new Map<string, PartitionLead>();

  constructor(private readonly node: ShareHost) {}

  /** Or the error for a fetch from it. */
  open(key: ShareKey, owner: Owner): PartitionLead | number {
    const topic = this.node.metadata.topicById(key.topicId);
    const replica = topic ? this.node.replicas.find(topic.name, key.partition) : Errors.UNKNOWN_TOPIC_ID;
    if (typeof replica === 'number') return replica;
    if (!replica.leadership) return Errors.NOT_LEADER_OR_FOLLOWER;
    const name = coordinatorKey(key);
    const lead =
      this.leads.get(name) ?? new PartitionLead(this.node, replica, key, owner, () => this.leads.delete(name));
    this.leads.set(name, lead);
    return lead;
  }

  find(key: ShareKey): SharePartition | undefined {
    return this.leads.get(coordinatorKey(key))?.partition;
  }

  /** So that the group's next member reads the state anew, which an admin may have changed meanwhile. */
  forgetGroup(groupId: string): void {
    for (const lead of [...this.leads.values()]) if (lead.key.groupId === groupId) lead.end();
  }
}
