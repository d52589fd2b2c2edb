import { decodeVersioned, encodeVersioned } from '../../../../../../src/kafka/protocol/data.js';
import { GROUP, Member, REBALANCE_TIMEOUT_MS } from './member.js';

/** An eager consumer of the classic protocol. As leader it deals the partitions out at random. */
export class ClassicMember extends Member {
  id = '';
  #generationId = -1;

  get #identity() {
    return { groupId: GROUP, memberId: this.id, groupInstanceId: this.instanceId, generationId: this.#generationId };
  }

  goodbye() {
    return ['LeaveGroup', { groupId: GROUP, members: [this.#identity] }];
  }

  join() {
    this.owned = [];
    const metadata = encodeVersioned('ConsumerProtocolSubscription', 3, { topics: this.topics });
    const timeouts = { sessionTimeoutMs: 10_000, rebalanceTimeoutMs: REBALANCE_TIMEOUT_MS };
    const request = {
      ...this.#identity,
      ...timeouts,
      protocolType: 'consumer',
      protocols: [{ name: 'any', metadata }],
    };
    this.request('JoinGroup', request, (error, response) => {
      if (error === 'NONE' || error === 'MEMBER_ID_REQUIRED') this.id = response.memberId;
      if (error !== 'NONE') return this.#recover(error);
      this.#generationId = response.generationId;
      this.#sync(response.skipAssignment ? [] : this.#deal(response.members));
    });
  }

  #deal(members) {
    const hands = members.map(({ memberId, metadata }) => {
      const { topics } = decodeVersioned('ConsumerProtocolSubscription', metadata).data;
      return { memberId, assignedPartitions: topics.map((topic) => ({ topic, partitions: [] })) };
    });
    for (const { name, numPartitions } of this.run.topics) {
      const takers = hands.flatMap(({ assignedPartitions }) =>
        assignedPartitions.filter(({ topic }) => topic === name),
      );
      for (let index = 0; index < numPartitions && takers.length > 0; index++) {
        this.world.random.pick(takers).partitions.push(index);
      }
    }
    return hands.map((hand) => ({ ...hand, assignment: encodeVersioned('ConsumerProtocolAssignment', 3, hand) }));
  }

  #sync(assignments) {
    const request = { ...this.#identity, protocolType: 'consumer', protocolName: 'any', assignments };
    const handle = (error, response) => {
      if (error !== 'NONE') return this.#recover(error);
      this.owned = partitionsIn(response);
      this.#heartbeat();
    };
    this.request('SyncGroup', request, handle, (response) =>
      this.run.assigned(this, request.generationId, partitionsIn(response)),
    );
  }

  #heartbeat() {
    this.request('Heartbeat', this.#identity, (error) => {
      const carriesOn = error === 'NONE' || error === 'LOST' || error.includes('COORDINATOR');
      if (carriesOn) this.after(3000, () => this.#heartbeat());
      else this.#recover(error);
    });
  }

  #recover(error) {
    if (error === 'UNKNOWN_MEMBER_ID' || error === 'FENCED_INSTANCE_ID') this.id = '';
    this.after(200, () => this.join());
  }
}

function partitionsIn({ assignment }) {
  if (assignment.length === 0) return [];
  const { assignedPartitions } = decodeVersioned('ConsumerProtocolAssignment', assignment).data;
  return assignedPartitions.flatMap(({ topic, partitions }) => partitions.map((index) => `${topic}/${index}`));
}
