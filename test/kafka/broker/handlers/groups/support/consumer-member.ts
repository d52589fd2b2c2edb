import { GROUP, Member, REBALANCE_TIMEOUT_MS } from './member.js';

/** A consumer of KIP-848. It says everything in each heartbeat, and takes its time over revocations. */
export class ConsumerMember extends Member {
  id = this.world.random.kafkaUuid();
  #assignor = this.world.random.pick([null, 'uniform', 'range']);
  #epoch = 0;

  goodbye() {
    const memberEpoch = this.instanceId === null ? -1 : -2;
    return ['ConsumerGroupHeartbeat', { groupId: GROUP, memberId: this.id, instanceId: this.instanceId, memberEpoch }];
  }

  join() {
    this.owned = [];
    this.#epoch = 0;
    this.#heartbeat();
  }

  #heartbeat() {
    const request = {
      groupId: GROUP,
      memberId: this.id,
      memberEpoch: this.#epoch,
      instanceId: this.instanceId,
      rebalanceTimeoutMs: REBALANCE_TIMEOUT_MS,
      subscribedTopicNames: this.topics,
      serverAssignor: this.#assignor,
      topicPartitions: this.run.topics.flatMap(({ name, topicId }) => {
        const partitions = this.owned
          .filter((each) => each.startsWith(`${name}/`))
          .map((each) => Number(each.split('/')[1]));
        return partitions.length > 0 ? { topicId, partitions } : [];
      }),
    };
    this.request(
      'ConsumerGroupHeartbeat',
      request,
      (error, response) => this.#handle(error, response),
      (response) => this.run.assigned(this, response.memberEpoch, this.#partitionsIn(response)),
    );
  }

  #handle(error, response) {
    if (error === 'LOST' || error.includes('COORDINATOR')) return this.after(500, () => this.#heartbeat());
    if (error !== 'NONE') return this.after(1000, () => this.join());
    this.#epoch = response.memberEpoch;
    const assigned = this.#partitionsIn(response);
    const mustRevoke = this.owned.some((partition) => !assigned.includes(partition));
    const dawdles = mustRevoke && this.run.isStormy && this.world.random.int(2) === 0;
    if (!dawdles) this.owned = assigned;
    this.after(response.heartbeatIntervalMs, () => this.#heartbeat());
  }

  #partitionsIn({ assignment }) {
    return assignment.topicPartitions.flatMap(({ topicId, partitions }) => {
      const { name } = this.run.topics.find((topic) => topic.topicId === topicId);
      return partitions.map((index) => `${name}/${index}`);
    });
  }
}
