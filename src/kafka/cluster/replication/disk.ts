import type { Clock } from '../../../base/clock.js';
import type { Uuid } from '../../protocol/tables.js';
import type { BrokerConfig } from '../config/broker-config.js';
import { TopicConfig } from '../config/topic-config.js';
import type { TopicImage } from '../controller/metadata-image.js';
import { Log } from '../log/log.js';
import type { ReplicaLog } from '../log/replica-log.js';

/** A replica's log, to look at. */
export type LogView = Pick<
  ReplicaLog,
  | 'logStartOffset'
  | 'logEndOffset'
  | 'highWatermark'
  | 'lastStableOffset'
  | 'sizeInBytes'
  | 'batchesFrom'
  | 'abortedTransactions'
  | 'activeProducers'
  | 'epochAt'
>;

interface TopicDirectory {
  config: TopicConfig;
  readonly logs: Map<number, ReplicaLog>;
}

/** A broker's logs, which outlive its runs. They are kept by topic id, so a topic that is made again starts empty. */
export class Disk {
  private readonly topics = new Map<Uuid, TopicDirectory>();
  private cleanShutdownEpoch: number | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly brokerConfig: BrokerConfig,
  ) {}

  /** Begins a run. Gives the broker epoch of the last one, if that had one and ended with everything flushed. */
  open(): number | undefined {
    const { cleanShutdownEpoch } = this;
    this.cleanShutdownEpoch = undefined;
    return cleanShutdownEpoch;
  }

  close(brokerEpoch: number | undefined): void {
    for (const log of this.allLogs()) log.flush();
    this.cleanShutdownEpoch = brokerEpoch;
  }

  loseUnflushed(): void {
    for (const log of this.allLogs()) log.loseUnflushed();
  }

  find(topicId: Uuid, partition: number): ReplicaLog | undefined {
    return this.topics.get(topicId)?.logs.get(partition);
  }

  findOrCreate(topic: TopicImage, partition: number, brokerId: number): ReplicaLog {
    const seed = `${topic.id}/${partition}/${brokerId}`;
    const { clock, brokerConfig } = this;
    const directory = this.topics.get(topic.id) ?? {
      config: new TopicConfig(brokerConfig, topic.overrides),
      logs: new Map<number, ReplicaLog>(),
    };
    this.topics.set(topic.id, directory);
    const log =
      directory.logs.get(partition) ??
      new Log({ topic: topic.name, partition, seed, clock, brokerConfig, config: () => directory.config });
    directory.logs.set(partition, log);
    return log;
  }

  configure({ id, overrides }: TopicImage): void {
    const directory = this.topics.get(id);
    if (directory) directory.config = new TopicConfig(this.brokerConfig, overrides);
  }

  remove(topicId: Uuid, partition: number): void {
    const logs = this.topics.get(topicId)?.logs;
    logs?.delete(partition);
    if (logs?.size === 0) this.topics.delete(topicId);
  }

  partitions(): { topicId: Uuid; partition: number }[] {
    return [...this.topics].flatMap(([topicId, { logs }]) =>
      [...logs.keys()].map((partition) => ({ topicId, partition })),
    );
  }

  private allLogs(): ReplicaLog[] {
    return [...this.topics.values()].flatMap(({ logs }) => [...logs.values()]);
  }
}
