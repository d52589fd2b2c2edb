import type { Timer } from '../../../base/clock.js';
import type { ControllerCore } from './controller-core.js';
import { NO_LEADER } from './metadata.js';
import type { PartitionImage, TopicImage } from './metadata-image.js';
import type { Election } from './partition-change.js';
import { Refusal, unknownPartition } from './refusal.js';

export type RequestedElection = Exclude<Election, 'online'>;

/** Elections that no broker's coming or going caused: those that are asked for, and the periodic ones. */
export class Elections {
  private readonly timers = new Map<RequestedElection, Timer>();

  constructor(private readonly controller: ControllerCore) {}

  /** How far the controller goes by itself to give the topic's partitions a leader. */
  policyFor(topic: TopicImage): Election {
    return this.controller.topicConfig(topic).get('unclean.leader.election.enable') ? 'unclean' : 'online';
  }

  elect(name: string, partition: number, election: RequestedElection): Refusal | undefined {
    const topic = this.controller.image.topic(name);
    const state = topic?.partitions[partition];
    if (!topic || !state) return unknownPartition(name, partition);
    if (election === 'preferred' ? state.leader === state.replicas[0] : state.leader !== NO_LEADER) {
      return new Refusal('ELECTION_NOT_NEEDED', `Broker ${state.leader} already leads the partition.`);
    }
    const records = this.controller.plan({ topic, partition, state }, { election });
    this.controller.commit(records);
    if (records.length > 0) return undefined;
    return election === 'preferred'
      ? new Refusal('PREFERRED_LEADER_NOT_AVAILABLE', `Broker ${state.replicas[0]} is not in sync.`)
      : new Refusal('ELIGIBLE_LEADERS_NOT_AVAILABLE', 'No replica of the partition is on a live broker.');
  }

  /** Sets the timer of a periodic election, if it would have something to do for one of these partitions. */
  schedule(partitions: readonly PartitionImage[]): void {
    const { config } = this.controller;
    if (config.get('auto.leader.rebalance.enable')) {
      const intervalMs = config.get('leader.imbalance.check.interval.seconds') * 1000;
      this.scheduleOne('preferred', intervalMs, partitions, ({ state: { replicas, isr, leader } }) =>
        replicas.slice(0, 1).some((preferred) => preferred !== leader && isr.includes(preferred)),
      );
    }
    this.scheduleOne(
      'unclean',
      config.get('unclean.leader.election.interval.ms'),
      partitions,
      ({ topic, state }) => state.leader === NO_LEADER && this.policyFor(topic) === 'unclean',
    );
  }

  private scheduleOne(
    election: RequestedElection,
    intervalMs: number,
    partitions: readonly PartitionImage[],
    isDue: (partition: PartitionImage) => boolean,
  ): void {
    if (this.timers.has(election) || !partitions.some(isDue)) return;
    const { controller } = this;
    const { clock, image, startedAt } = controller;
    const timer = clock.after(intervalMs - ((clock.now() - startedAt) % intervalMs), () => {
      this.timers.delete(election);
      const due = image.partitions().filter(isDue);
      controller.commit(due.flatMap((partition) => controller.plan(partition, { election })));
    });
    this.timers.set(election, timer);
  }
}
