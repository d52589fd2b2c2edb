import type { Refusal } from '../../../cluster/controller/refusal.js';
import type { TopicView } from '../../../cluster/coordinator-host.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import { type Uuid, ZERO_UUID } from '../../../protocol/tables.js';
import type { RequestContext } from '../../handler.js';

interface RequestedTopic<P> {
  readonly name: string;
  readonly topicId?: Uuid;
  readonly partitions: readonly P[];
}

export interface TopicErrors {
  name: string;
  topicId: Uuid;
  partitions: { partitionIndex: number; errorCode: number }[];
}

export function refuseAll(
  requested: readonly RequestedTopic<{ partitionIndex: number }>[],
  { errorCode }: Refusal,
): TopicErrors[] {
  return requested.map(({ name, topicId = ZERO_UUID, partitions }) => ({
    name,
    topicId,
    partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
  }));
}

/** Sorts a request's partitions into those that exist and may be read, which go to the coordinator, and the rest. */
export class PartitionErrors<P extends { readonly partitionIndex: number }> {
  readonly known: (P & { topic: TopicView })[] = [];
  private readonly refused = new Map<string, TopicErrors>();
  /** The topics of `known`, as often as the request names them. */
  private readonly accepted: TopicErrors[] = [];

  constructor(
    context: Pick<RequestContext<'OffsetCommit'>, 'broker' | 'caller'>,
    requested: readonly RequestedTopic<P>[],
    private readonly byId = false,
  ) {
    const { host } = context.broker;
    for (const { name, topicId = ZERO_UUID, partitions } of requested) {
      const topic = byId ? host.topicById(topicId) : host.topic(name);
      const refused =
        byId && !topic ? Errors.UNKNOWN_TOPIC_ID : denial(context, 'Read', onTopic(topic?.name ?? name))?.errorCode;
      const accepted: TopicErrors = { name, topicId, partitions: [] };
      const rejected: TopicErrors = { name, topicId, partitions: [] };
      for (const partition of partitions) {
        const { partitionIndex } = partition;
        if (topic && !refused && partitionIndex >= 0 && partitionIndex < topic.partitionCount) {
          this.known.push({ ...partition, topic });
          accepted.partitions.push({ partitionIndex, errorCode: Errors.NONE });
        } else rejected.partitions.push({ partitionIndex, errorCode: refused ?? Errors.UNKNOWN_TOPIC_OR_PARTITION });
      }
      if (accepted.partitions.length > 0) this.accepted.push(accepted);
      if (rejected.partitions.length > 0 || refused || !topic) this.fold(rejected);
    }
  }

  /** The response's topics, given the coordinator's error codes for `known`, or its refusal of them all. */
  merge(outcome: readonly number[] | GroupError): TopicErrors[] {
    this.accepted
      .flatMap(({ partitions }) => partitions)
      .forEach((partition, index) => {
        partition.errorCode = outcome instanceof GroupError ? outcome.code : (outcome[index] ?? Errors.NONE);
      });
    // Kafka folds a repeated topic into one only where it has refusals of its own to fold it into.
    if (this.refused.size === 0) return this.accepted;
    for (const topic of this.accepted) this.fold(topic);
    return [...this.refused.values()];
  }

  private fold(topic: TopicErrors): void {
    const key = this.byId ? topic.topicId : topic.name;
    const namesake = this.refused.get(key);
    if (namesake) for (const partition of topic.partitions) namesake.partitions.push(partition);
    else this.refused.set(key, topic);
  }
}
