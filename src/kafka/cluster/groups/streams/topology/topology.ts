import type { Data } from '../../../../protocol/data.js';
import { Errors } from '../../../../protocol/error-codes.js';
import { GroupError } from '../../group-error.js';

export type Topology = Readonly<Data<'StreamsGroupTopologyValue'>>;
export type Subtopology = Topology['subtopologies'][number];
/** A repartition or changelog topic. 0 partitions, or 0 replicas, leave the choice to the broker. */
export type InternalTopic = Subtopology['stateChangelogTopics'][number];

export function inputsOf({ sourceTopics, repartitionSourceTopics }: Subtopology): string[] {
  return [...sourceTopics, ...repartitionSourceTopics.map(({ name }) => name)];
}

export function internalTopicsOf({ repartitionSourceTopics, stateChangelogTopics }: Subtopology): InternalTopic[] {
  return [...repartitionSourceTopics, ...stateChangelogTopics];
}

/** The topics without which no task is assigned. */
export function requiredTopics({ subtopologies }: Topology): string[] {
  return subtopologies.flatMap((each) => [...each.sourceTopics, ...internalTopicsOf(each).map(({ name }) => name)]);
}

export function readerOf({ subtopologies }: Topology, topic: string): Subtopology | undefined {
  return subtopologies.findLast((subtopology) => inputsOf(subtopology).includes(topic));
}

/** The order of subtopologies means nothing, so equal topologies compare equal in this one. */
export function normalised({ epoch, subtopologies }: Topology): Topology {
  if (epoch < 0) throw unforeseen();
  requireDistinct(subtopologies.map(({ subtopologyId }) => subtopologyId));
  return { epoch, subtopologies: sortedBy(subtopologies, ({ subtopologyId }) => subtopologyId) };
}

export function sortedBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return items.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}

export function requireDistinct(keys: readonly string[]): void {
  if (new Set(keys).size < keys.length) throw unforeseen();
}

/** What Kafka answers where it has no check of its own, and stumbles. */
export function unforeseen(): GroupError {
  return new GroupError(Errors.UNKNOWN_SERVER_ERROR);
}

export function invalidTopology(detail: string): GroupError {
  return new GroupError(Errors.STREAMS_INVALID_TOPOLOGY, detail);
}
