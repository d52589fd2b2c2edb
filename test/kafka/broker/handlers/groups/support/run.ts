import { deepStrictEqual, ok } from 'node:assert';
import { BROKERS, World } from '../../../simulation/support/world.js';
import { ClassicMember } from './classic-member.js';
import { ConsumerMember } from './consumer-member.js';
import { GROUP } from './member.js';
import { StreamsMember } from './streams-member.js';

const MEMBER_KINDS = {
  classic: [ClassicMember],
  consumer: [ConsumerMember],
  mixed: [ClassicMember, ConsumerMember],
  streams: [StreamsMember],
};
const GROUP_RESOURCE = 32;
const TOPICS = [
  { name: 'orders', numPartitions: 5, replicationFactor: 1 },
  { name: 'refunds', numPartitions: 2, replicationFactor: 1 },
];

/** One seeded life of a group: a storm of changes and failures, and then calm. It throws where an invariant breaks. */
export class Run {
  isStormy = true;
  #members = [];
  #ownerByEpoch = new Map();
  #brokenBroker;

  constructor(kind, seed) {
    this.kind = kind;
    this.world = new World(`${kind} ${seed}`, ({ type, state, reason }) => {
      // A mixed group's epochs start again when it is empty and changes its kind.
      if (kind === 'mixed' && type === 'group' && state === 'Empty') this.#ownerByEpoch.clear();
      if (type === 'group' && reason) this.world.reached.add(reason.replace(/\S{22,} ?/g, '').trim());
    });
  }

  play() {
    const { world } = this;
    world.createTopics();
    const created = world.ask(1, 'CreateTopics', { topics: TOPICS, timeoutMs: 1000 }).topics;
    this.topics = TOPICS.map((topic) => ({
      ...topic,
      topicId: created.find(({ name }) => name === topic.name).topicId,
    }));
    // With an offset to keep, the group is not deleted when it is empty, which would start its epochs again.
    this.#ask('OffsetCommit', { groupId: GROUP, topics: [{ ...this.topics[0], partitions: [{}] }] });
    const configs = MEMBER_KINDS[this.kind].flatMap(({ groupSettings = [] }) => groupSettings);
    world.ask(1, 'IncrementalAlterConfigs', {
      resources: [{ resourceType: GROUP_RESOURCE, resourceName: GROUP, configs }],
    });
    for (let step = 0; step < 40; step++) {
      this.#disturb();
      world.advance(world.random.int(world.random.pick([100, 5000, 20_000])));
    }
    this.isStormy = false;
    this.#mend();
    this.#add(null);
    world.advance(240_000);
    this.#checkCalm();
  }

  sendToCoordinator(viaBrokerId, api, body, done) {
    const found = this.world.ask(viaBrokerId, 'FindCoordinator', { coordinatorKeys: [GROUP] });
    this.world.send(found?.coordinators[0].nodeId, api, body, undefined, done);
  }

  /** The coordinator is telling a member its partitions. */
  assigned(member, epoch, partitions) {
    for (const partition of partitions) {
      const [key, owner] = [`${partition} in epoch ${epoch}`, member.instanceId ?? member.id];
      ok((this.#ownerByEpoch.get(key) ?? owner) === owner, `one owner: ${key} has two`);
      this.#ownerByEpoch.set(key, owner);
    }
    const holders = this.#members.filter(
      (other) => other !== member && other.owned.some((each) => partitions.includes(each)),
    );
    const described = holders.length > 0 ? this.describe() : undefined;
    // Only a coordinator that assigns keeps this promise. It does so for its classic members too.
    const memberIds = described?.groupEpoch === undefined ? [] : described.members.map(({ memberId }) => memberId);
    for (const { id } of holders)
      ok(!memberIds.includes(id), `revocation first: ${id} still holds what ${member.id} got`);
  }

  get #alive() {
    return this.#members.filter(({ isAlive }) => isAlive);
  }

  #add(instanceId, Kind = this.world.random.pick(MEMBER_KINDS[this.kind])) {
    const { random } = this.world;
    // A classic group does not rebalance for a static member that comes back with other topics.
    const topics = instanceId === null && random.int(3) === 0 ? ['orders'] : ['orders', 'refunds'];
    const member = new Kind(this, instanceId, topics);
    this.#members.push(member);
    member.join();
  }

  #disturb() {
    const { random, cluster } = this.world;
    const victim = this.#alive.length > 0 ? random.pick(this.#alive) : undefined;
    const breakBroker = (how) => {
      this.#mend();
      this.#brokenBroker = random.pick(BROKERS);
      how(cluster.machine(this.#brokenBroker));
    };
    const restart = (end) => {
      if (!victim) return;
      end();
      // A static member that changes its protocol in mid-handover can leave partitions unread, on real Kafka too.
      this.#add(victim.instanceId, victim.instanceId === null ? undefined : victim.constructor);
    };
    const actions = {
      join: () => this.#add(null),
      'join as a static member': () => this.#add(`static-${this.#members.length}`),
      leave: () => victim?.leave(),
      crash: () => victim?.crash(),
      stall: () => victim?.stall(random.int(70_000)),
      restart: () => restart(() => victim.leave()),
      'crash and restart': () => restart(() => victim.crash()),
      'crash a broker': () => breakBroker((machine) => machine.crash({ loseUnflushed: false })),
      'stall a follower': () => breakBroker((machine) => machine.stallReplication()),
      'elect preferred leaders': () => this.#ask('ElectLeaders', { topicPartitions: null, timeoutMs: 1000 }),
      mend: () => this.#mend(),
    };
    const [name, act] = random.pick(Object.entries(actions));
    this.world.note(name);
    act();
    this.world.clock.flush();
  }

  #mend() {
    const { cluster, clock } = this.world;
    if (this.#brokenBroker === undefined) return;
    cluster.machine(this.#brokenBroker).heal();
    if (!cluster.broker(this.#brokenBroker)) cluster.machine(this.#brokenBroker).start(() => {});
    this.#brokenBroker = undefined;
    clock.flush();
  }

  #checkCalm() {
    const described = this.describe();
    const alive = this.#alive;
    deepStrictEqual(described?.groupState, 'Stable', `stability: the group is ${described?.groupState}`);
    const memberIds = described.members.map(({ memberId }) => memberId);
    deepStrictEqual(memberIds, alive.map(({ id }) => id).sort(), 'stability: its members are not those alive');
    const subscribed = this.topics
      .filter(({ name }) => alive.some(({ topics }) => topics.includes(name)))
      .flatMap(({ name, numPartitions }) => Array.from({ length: numPartitions }, (_, index) => `${name}/${index}`));
    deepStrictEqual(
      alive.flatMap(({ owned }) => owned).sort(),
      subscribed,
      'stability: not each partition has one reader',
    );

    const { nodeId } = this.world.ask(1, 'FindCoordinator', { coordinatorKeys: [GROUP] }).coordinators[0];
    this.world.cluster.machine(nodeId).stop(() => {});
    this.world.advance(100);
    deepStrictEqual(this.describe(), described, 'replay: the next coordinator sees another group');
  }

  #ask(api, body) {
    const answers = BROKERS.map((brokerId) => this.world.ask(brokerId, api, body));
    return answers.filter((answer) => answer !== undefined);
  }

  describe() {
    const answers = [
      ...this.#ask('DescribeGroups', { groups: [GROUP] }),
      ...this.#ask('ConsumerGroupDescribe', { groupIds: [GROUP] }),
      ...this.#ask('StreamsGroupDescribe', { groupIds: [GROUP] }),
    ];
    const group = answers.map(({ groups }) => groups[0]).find(({ errorCode }) => errorCode === 0);
    // A new coordinator does not know the sizes of a topology's internal topics until the first heartbeat.
    const topology = group?.topology?.subtopologies.map(({ sourceTopics }) => sourceTopics);
    return (
      group && { ...group, topology, members: group.members.toSorted((a, b) => (a.memberId < b.memberId ? -1 : 1)) }
    );
  }
}
