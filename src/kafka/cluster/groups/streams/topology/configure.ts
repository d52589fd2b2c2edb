import type { CoordinatorHost } from '../../../coordinator-host.js';
import { inHashMapOrder } from '../../java-order.js';
import { Status } from '../status.js';
import { PartitionCounts } from './partition-counts.js';
import {
  type InternalTopic,
  internalTopicsOf,
  invalidTopology,
  requireDistinct,
  type Subtopology,
  type Topology,
  unforeseen,
} from './topology.js';

const MAX_NAMES_SHOWN = 3;
/** Each subtopology may read the same wide topic, and each task is held in memory. */
const MAX_TASKS = 100_000;

/** One whose internal topics have their sizes. */
export interface SizedSubtopology extends Subtopology {
  readonly taskCount: number;
}

/** A topology, held against the topics that exist. */
export interface Configuration {
  /** `undefined` where the sizes cannot be decided. */
  readonly subtopologies?: readonly SizedSubtopology[];
  readonly topicsToCreate: readonly InternalTopic[];
  /** Why no task can be assigned. */
  readonly obstacle?: Status;
}

export function configure(host: Pick<CoordinatorHost, 'topic'>, topology: Topology): Configuration {
  const blockedBy = (obstacle: Status) => ({ obstacle, topicsToCreate: [] });
  const sources = new Set(topology.subtopologies.flatMap(({ sourceTopics }) => sourceTopics));
  const missing = [...sources].filter((name) => !host.topic(name)).sort();
  if (missing.length > 0) {
    return blockedBy(new Status('MISSING_SOURCE_TOPICS', `Source topics ${summary(missing)} are missing.`));
  }

  const counts = new PartitionCounts(host, topology);
  const obstacle = counts.decide();
  if (obstacle) return blockedBy(obstacle);
  const subtopologies = topology.subtopologies.map((subtopology) => ({
    ...subtopology,
    taskCount: counts.taskCount(subtopology),
    repartitionSourceTopics: sized(subtopology.repartitionSourceTopics, counts),
    stateChangelogTopics: sized(subtopology.stateChangelogTopics, counts),
  }));

  const internal = [...new Map(subtopologies.flatMap(internalTopicsOf).map((topic) => [topic.name, topic])).values()];
  for (const { name, partitions } of internal) {
    const found = host.topic(name)?.partitionCount ?? partitions;
    if (found === partitions) continue;
    const detail = `Existing topic ${name} has different number of partitions: expected ${partitions}, found ${found}`;
    return blockedBy(new Status('INCORRECTLY_PARTITIONED_TOPICS', detail));
  }
  const topicsToCreate = inHashMapOrder(internal, ({ name }) => name).filter(({ name }) => !host.topic(name));
  if (topicsToCreate.length === 0) {
    const taskCount = subtopologies.reduce((sum, each) => sum + each.taskCount, 0);
    if (taskCount > MAX_TASKS) throw invalidTopology(`kafka-double assigns ${MAX_TASKS} tasks, not ${taskCount}.`);
    return { subtopologies, topicsToCreate };
  }
  const detail = `Internal topics are missing: ${summary(topicsToCreate.map(({ name }) => name))}`;
  return { subtopologies, topicsToCreate, obstacle: new Status('MISSING_INTERNAL_TOPICS', detail) };
}

/** The subtopologies, if their tasks can be assigned. */
export function readySubtopologies(configuration: Configuration | undefined): Configuration['subtopologies'] {
  return configuration?.obstacle ? undefined : configuration?.subtopologies;
}

function sized(topics: readonly InternalTopic[], counts: PartitionCounts): InternalTopic[] {
  requireDistinct(topics.map(({ name }) => name));
  return topics.map((topic) => {
    requireDistinct(topic.topicConfigs.map(({ key }) => key));
    if (topic.partitions < 0) throw unforeseen();
    return { ...topic, partitions: topic.partitions || counts.wanted(topic.name) };
  });
}

function summary(names: readonly string[]): string {
  const rest = names.length - MAX_NAMES_SHOWN;
  return `${names.slice(0, MAX_NAMES_SHOWN).join(', ')}${rest > 0 ? ` and ${rest} additional topics` : ''}`;
}
