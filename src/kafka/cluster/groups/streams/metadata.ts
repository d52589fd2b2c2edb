import type { CoordinatorHost, TopicView } from '../../coordinator-host.js';
import { metadataHashOf } from '../metadata-hash.js';
import type { Shard } from '../shard.js';
import { StreamsGroup } from './streams-group.js';
import { type Configuration, configure } from './topology/configure.js';
import { requiredTopics } from './topology/topology.js';

export interface Metadata {
  readonly metadataHash: number;
  readonly configuration: Configuration;
}

/**
 * What a heartbeat takes the group's topics to be. That is what they are, unless an earlier one failed halfway: Kafka
 * keeps what that one saw, but not the hash that goes with it.
 */
export function metadataOf(host: CoordinatorHost, group: StreamsGroup): Metadata {
  const { memory, topology, generation } = group;
  const { configuration, currentFromEpoch = Number.POSITIVE_INFINITY } = memory;
  if (configuration && generation >= currentFromEpoch) return { metadataHash: group.metadataHash, configuration };

  const metadataHash = metadataHashOf(requiredTopics(topology).flatMap((name) => host.topic(name) ?? []));
  if (configuration && metadataHash === group.metadataHash) return { metadataHash, configuration };
  memory.configuration = configure(host, topology);
  memory.endpoints.clear();
  return { metadataHash, configuration: memory.configuration };
}

export function expireMetadata(shard: Shard, topics: readonly TopicView[]): void {
  const names = new Set(topics.map(({ name }) => name));
  for (const group of shard.groups.values()) {
    if (group instanceof StreamsGroup && requiredTopics(group.topology).some((name) => names.has(name))) {
      group.memory.currentFromEpoch = undefined;
    }
  }
}
