import type { CoordinatorHost } from '../../../coordinator-host.js';
import { Status } from '../status.js';
import { inputsOf, invalidTopology, type Subtopology, type Topology, unforeseen } from './topology.js';

/** Decides how many partitions each internal topic must have. All source topics must exist. */
export class PartitionCounts {
  private readonly decided = new Map<string, number>();
  /** The repartition topics whose size the application has set. */
  private readonly fixed = new Set<string>();

  constructor(
    private readonly host: Pick<CoordinatorHost, 'topic'>,
    private readonly topology: Topology,
  ) {}

  /** Tells why the topics cannot be made to fit, if so. */
  decide(): Status | undefined {
    const { subtopologies } = this.topology;
    this.sizeRepartitionTopics();
    for (const subtopology of subtopologies) {
      for (const indexes of subtopology.copartitionGroups) {
        const problem = this.copartition(subtopology, indexes);
        if (problem) return new Status('INCORRECTLY_PARTITIONED_TOPICS', problem);
      }
    }
    for (const subtopology of subtopologies) {
      const taskCount = this.taskCount(subtopology);
      for (const { name } of subtopology.stateChangelogTopics) this.decided.set(name, taskCount);
    }
    return undefined;
  }

  wanted(topic: string): number {
    const count = this.decided.get(topic);
    if (count === undefined) throw unforeseen();
    return count;
  }

  taskCount(subtopology: Subtopology): number {
    const counts = inputsOf(subtopology).map((topic) => this.actual(topic));
    if (counts.length > 0) return largest(counts);
    throw invalidTopology(`No source topics found for subtopology ${subtopology.subtopologyId}`);
  }

  private actual(topic: string): number {
    return this.host.topic(topic)?.partitionCount ?? this.wanted(topic);
  }

  /** A repartition topic gets as many partitions as the widest input of its writer that is known by then. */
  private sizeRepartitionTopics(): void {
    const { subtopologies } = this.topology;
    const topics = subtopologies.flatMap(({ repartitionSourceTopics }) => repartitionSourceTopics);
    for (const { name, partitions } of topics.filter(({ partitions }) => partitions !== 0)) {
      this.decided.set(name, partitions);
      this.fixed.add(name);
    }
    const isOpen = (name: string) => !this.decided.has(name);
    while (subtopologies.some(({ repartitionSinkTopics }) => repartitionSinkTopics.some(isOpen))) {
      const decidedBefore = this.decided.size;
      for (const { sourceTopics, repartitionSourceTopics, repartitionSinkTopics } of subtopologies) {
        const counts = [
          ...sourceTopics.map((name) => this.actual(name)),
          ...repartitionSourceTopics.flatMap(({ name }) => this.decided.get(name) ?? []),
        ];
        if (counts.length === 0) continue;
        const count = largest(counts);
        for (const name of repartitionSinkTopics.filter(isOpen)) this.decided.set(name, count);
      }
      if (this.decided.size === decidedBefore) {
        throw invalidTopology('The repartition topics cannot be sized: the topology has a loop that nothing feeds.');
      }
    }
    const unwritten = topics.find(({ name }) => isOpen(name));
    if (unwritten) throw invalidTopology(`The repartition topic ${unwritten.name} is never used as a sink topic.`);
  }

  /** Gives the repartition topics of one copartition group the size of the rest, or tells what stands in the way. */
  private copartition(subtopology: Subtopology, indexes: Subtopology['copartitionGroups'][number]): string | undefined {
    const external = pick(subtopology.sourceTopics, indexes.sourceTopics);
    const internal = pick(subtopology.repartitionSourceTopics, indexes.repartitionSourceTopics).map(({ name }) => name);
    if (external.length + internal.length === 0) return undefined;
    // Without a source topic to go by, Kafka goes by every fixed topic of the topology, even those of other groups.
    const models = (external.length > 0 ? external : [...this.fixed]).map((name) => this.actual(name));
    if (new Set(models).size > 1) {
      const sizes = (external.length > 0 ? external : internal).sort().map((name) => `${name}=${this.actual(name)}`);
      return `Following topics do not have the same number of partitions: [{${sizes.join(', ')}}]`;
    }
    const count = models[0] ?? largest(internal.map((name) => this.actual(name)));
    const misfit = internal.find((name) => this.fixed.has(name) && this.actual(name) !== count);
    if (misfit) return `The repartition topic ${misfit} has ${this.actual(misfit)} partitions, but needs ${count}.`;
    for (const name of internal) this.decided.set(name, count);
    return undefined;
  }
}

/** A long list is too many arguments for `Math.max`. */
function largest(counts: readonly number[]): number {
  return counts.reduce((most, count) => Math.max(most, count));
}

function pick<T>(items: readonly T[], indexes: readonly number[]): T[] {
  return [...new Set(indexes)].map((index) => {
    const item = items[index];
    if (item === undefined) throw unforeseen();
    return item;
  });
}
