import type { Uuid } from '../../protocol/tables.js';
import { CORDONED_LOG_DIRS, isCordoned } from '../config/log-directory.js';
import type { Settings } from '../config/setting.js';
import { topicConfigProblem } from '../config/topic-config.js';
import type { ControllerCore } from './controller-core.js';
import { type MetadataRecord, NO_LEADER, type PartitionState } from './metadata.js';
import type { TopicImage } from './metadata-image.js';
import { assignmentProblem, placeReplicas } from './placement.js';
import { Refusal } from './refusal.js';
import { collisionKey, METADATA_TOPIC, topicNameProblem } from './topic-names.js';

/** Kafka's bound on the metadata records that one request may cause. */
export const MAX_NEW_PARTITIONS = 10_000;

type Replicas = readonly number[];

export interface NewTopic {
  readonly name: string;
  /** -1 for the default, as is `replicationFactor`. */
  readonly numPartitions: number;
  readonly replicationFactor: number;
  readonly assignments: readonly { readonly partitionIndex: number; readonly brokerIds: Replicas }[];
  readonly overrides: Readonly<Record<string, string | null>>;
  /** What the same request has created. Kafka does not see those, so their names cannot collide with this one. */
  readonly alongside?: ReadonlySet<string>;
}

export interface CreatedTopic {
  readonly topicId: Uuid;
  readonly numPartitions: number;
  readonly replicationFactor: number;
  readonly overrides: Settings;
}

/** Creates, grows and deletes topics. */
export class TopicControl {
  private readonly namesByCollisionKey = new Map<string, readonly string[]>();

  constructor(private readonly controller: ControllerCore) {
    for (const { name } of controller.image.topics()) this.remember(name);
  }

  create(topic: NewTopic, { validateOnly }: { validateOnly: boolean }): CreatedTopic | Refusal {
    const { name } = topic;
    const states = this.problemWith(topic) ?? this.firstPartitions(topic);
    if (states instanceof Refusal) return states;
    const overrides: Record<string, string> = {};
    for (const [key, value] of Object.entries(topic.overrides)) if (value !== null) overrides[key] = value;
    const id = this.controller.log.random.kafkaUuid();
    if (!validateOnly) {
      this.remember(name);
      this.controller.environment.emit({ type: 'topic', topic: name, change: 'created' });
      this.controller.commit([{ type: 'topic', topic: name, id, overrides }, ...partitionRecords(name, 0, states)]);
    }
    return { topicId: id, numPartitions: states.length, replicationFactor: states[0]?.replicas.length ?? 0, overrides };
  }

  /** Adds partitions until there are `count`. */
  grow(
    { name, count, assignments }: { name: string; count: number; assignments: readonly Replicas[] | undefined },
    { validateOnly }: { validateOnly: boolean },
  ): Refusal | undefined {
    const partitions = this.controller.image.topic(name)?.partitions;
    if (!partitions) return new Refusal('UNKNOWN_TOPIC_OR_PARTITION', null);
    const added = count - partitions.length;
    if (added <= 0) {
      const message = `The topic '${name}' has ${partitions.length} partitions, so the new count must be higher, not ${count}.`;
      return new Refusal('INVALID_PARTITIONS', message);
    }
    if (assignments && assignments.length !== added) {
      const message = `Each of the ${added} new partitions needs an assignment, but there are ${assignments.length}.`;
      return new Refusal('INVALID_REPLICA_ASSIGNMENT', message);
    }
    const replicationFactor = partitions[0]?.replicas.length ?? 0;
    const states = assignments ? this.assigned(assignments, replicationFactor) : this.placed(added, replicationFactor);
    if (states instanceof Refusal) return states;
    if (!validateOnly) this.controller.commit(partitionRecords(name, partitions.length, states));
    return undefined;
  }

  delete({ name }: TopicImage): void {
    const others = this.lookalikesOf(name).filter((other) => other !== name);
    if (others.length > 0) this.namesByCollisionKey.set(collisionKey(name), others);
    else this.namesByCollisionKey.delete(collisionKey(name));
    this.controller.environment.emit({ type: 'topic', topic: name, change: 'deleted' });
    this.controller.commit([{ type: 'topic-removal', topic: name }]);
  }

  private remember(name: string): void {
    this.namesByCollisionKey.set(collisionKey(name), [...this.lookalikesOf(name), name]);
  }

  private lookalikesOf(name: string): readonly string[] {
    return this.namesByCollisionKey.get(collisionKey(name)) ?? [];
  }

  private problemWith({ name, overrides, alongside }: NewTopic): Refusal | undefined {
    if (name === METADATA_TOPIC) return new Refusal('INVALID_REQUEST', `The name '${name}' is the controller's own.`);
    const nameProblem = topicNameProblem(name);
    if (nameProblem) return new Refusal('INVALID_TOPIC_EXCEPTION', nameProblem);
    const lookalikes = this.lookalikesOf(name);
    if (lookalikes.includes(name)) return new Refusal('TOPIC_ALREADY_EXISTS', `Topic '${name}' already exists.`);
    const existing = lookalikes.find((other) => !alongside?.has(other));
    if (existing !== undefined) {
      return new Refusal(
        'INVALID_TOPIC_EXCEPTION',
        `'${name}' differs from the topic '${existing}' only in '.' and '_'.`,
      );
    }
    const configProblem = topicConfigProblem(overrides);
    return configProblem ? new Refusal('INVALID_CONFIG', configProblem) : undefined;
  }

  private firstPartitions({ numPartitions, replicationFactor, assignments }: NewTopic): PartitionState[] | Refusal {
    if (assignments.length > 0) {
      if (numPartitions !== -1 || replicationFactor !== -1) {
        return new Refusal(
          'INVALID_REQUEST',
          'With assignments, the partition count and replication factor must be -1.',
        );
      }
      const ordered = assignments.toSorted((a, b) => a.partitionIndex - b.partitionIndex);
      if (ordered.some(({ partitionIndex }, index) => partitionIndex !== index)) {
        return new Refusal('INVALID_REPLICA_ASSIGNMENT', 'The partitions must be numbered from 0, each once.');
      }
      const lists = ordered.map(({ brokerIds }) => brokerIds);
      return this.assigned(lists, lists[0]?.length ?? 0);
    }
    const mustBePositive = 'must be positive, or -1 for the default, not';
    if (replicationFactor === 0 || replicationFactor < -1) {
      return new Refusal(
        'INVALID_REPLICATION_FACTOR',
        `The replication factor ${mustBePositive} ${replicationFactor}.`,
      );
    }
    if (numPartitions === 0 || numPartitions < -1) {
      return new Refusal('INVALID_PARTITIONS', `The number of partitions ${mustBePositive} ${numPartitions}.`);
    }
    const { config } = this.controller;
    return this.placed(
      numPartitions === -1 ? config.get('num.partitions') : numPartitions,
      replicationFactor === -1 ? config.get('default.replication.factor') : replicationFactor,
    );
  }

  private assigned(lists: readonly Replicas[], replicationFactor: number): PartitionState[] | Refusal {
    for (const replicas of lists) {
      const problem = assignmentProblem(this.controller.image, replicas, replicationFactor);
      if (problem) return problem;
    }
    return this.started(lists, 'INVALID_REPLICA_ASSIGNMENT');
  }

  private placed(count: number, replicationFactor: number): PartitionState[] | Refusal {
    if (count > MAX_NEW_PARTITIONS) {
      return new Refusal('POLICY_VIOLATION', `One request may add ${MAX_NEW_PARTITIONS} partitions, not ${count}.`);
    }
    const { image, log } = this.controller;
    const open = image.brokers().filter(({ id }) => !isCordoned(image.brokerSettings(id)[CORDONED_LOG_DIRS]));
    const lists = placeReplicas(open, count, replicationFactor, log.random);
    return lists instanceof Refusal ? lists : this.started(lists, 'INVALID_REPLICATION_FACTOR');
  }

  private started(
    lists: readonly Replicas[],
    error: 'INVALID_REPLICA_ASSIGNMENT' | 'INVALID_REPLICATION_FACTOR',
  ): PartitionState[] | Refusal {
    const states: PartitionState[] = [];
    for (const replicas of lists) {
      const isr = replicas.filter((id) => this.controller.image.isActive(id));
      const [leader] = isr;
      if (leader === undefined) return new Refusal(error, `None of the brokers ${replicas.join(', ')} is live.`);
      states.push({ replicas, isr, leader, ...UNCHANGED });
    }
    return states;
  }
}

const UNCHANGED = { elr: [], adding: [], removing: [], lastKnownLeader: NO_LEADER, leaderEpoch: 0, partitionEpoch: 0 };

function partitionRecords(topic: string, first: number, states: readonly PartitionState[]): MetadataRecord[] {
  return states.map((state, index) => ({ type: 'partition', topic, partition: first + index, state }));
}
