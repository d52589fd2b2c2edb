import { deepStrictEqual, ok } from 'node:assert';
import { buildBatch } from '../../../../../../src/kafka/protocol/records/build-batch.js';
import { BROKERS, World } from '../../../simulation/support/world.js';
import { GROUP } from '../../groups/support/member.js';
import { Ledger } from './ledger.js';
import { Worker } from './worker.js';

const TOPIC = 'jobs';
const PARTITIONS = [0, 1, 2];
const GROUP_RESOURCE = 32;

/** One seeded life of a share group: a storm of changes and failures, and then calm. */
export class Run {
  isStormy = true;
  partitionCount = PARTITIONS.length;
  #workers = [];
  #brokenBroker;

  constructor(seed) {
    this.world = new World(`share ${seed}`, ({ type, reason }) => {
      if (type === 'group' && reason) this.world.reached.add(reason.replace(/\S{22,} ?/g, '').trim());
    });
    this.ledger = new Ledger(this.world, TOPIC);
  }

  play() {
    const { world } = this;
    world.createTopics();
    const topics = [{ name: TOPIC, numPartitions: PARTITIONS.length, replicationFactor: 3 }];
    [{ topicId: this.topicId }] = world.ask(1, 'CreateTopics', { topics, timeoutMs: 1000 }).topics;
    const configs = [{ name: 'share.auto.offset.reset', value: 'earliest' }];
    world.ask(1, 'IncrementalAlterConfigs', {
      resources: [{ resourceType: GROUP_RESOURCE, resourceName: GROUP, configs }],
    });
    this.#add();
    for (let step = 0; step < 40; step++) {
      this.#produce();
      this.#disturb();
      world.clock.flush();
      world.advance(world.random.int(world.random.pick([100, 5000, 20_000])));
    }
    this.isStormy = false;
    this.#mend();
    this.#add();
    world.advance(400_000);
    this.#checkCalm();
  }

  sendToCoordinator(viaBrokerId, api, body, done) {
    const found = this.world.ask(viaBrokerId, 'FindCoordinator', { coordinatorKeys: [GROUP] });
    this.world.send(found?.coordinators[0].nodeId, api, body, undefined, done);
  }

  get #alive() {
    return this.#workers.filter(({ isAlive }) => isAlive);
  }

  #add() {
    this.#workers.push(new Worker(this, null, [TOPIC]));
    this.#workers.at(-1).start();
  }

  #produce() {
    const { random, clock, cluster } = this.world;
    const index = random.pick(PARTITIONS);
    const batch = buildBatch(Array(1 + random.int(4)).fill({ timestamp: clock.now(), value: Buffer.from('job') }));
    const body = {
      acks: -1,
      timeoutMs: 30_000,
      topicData: [{ name: TOPIC, partitionData: [{ index, records: [batch.bytes] }] }],
    };
    this.world.ask(cluster.metadata.partition(TOPIC, index).leader, 'Produce', body, 11);
  }

  #disturb() {
    const { random, cluster } = this.world;
    const victim = this.#alive.length > 0 ? random.pick(this.#alive) : undefined;
    const breakBroker = (how) => {
      this.#mend();
      this.#brokenBroker = random.pick(BROKERS);
      how(cluster.machine(this.#brokenBroker));
    };
    const actions = {
      join: () => this.#add(),
      'join too': () => this.#add(),
      leave: () => victim?.leave(),
      crash: () => victim?.crash(),
      stall: () => victim?.stall(random.int(70_000)),
      'crash a broker': () => breakBroker((machine) => machine.crash({ loseUnflushed: false })),
      'isolate a broker': () => breakBroker((machine) => machine.isolate()),
      'stall a follower': () => breakBroker((machine) => machine.stallReplication()),
      'elect preferred leaders': () =>
        this.world.ask(random.pick(BROKERS), 'ElectLeaders', { topicPartitions: null, timeoutMs: 1000 }),
      mend: () => this.#mend(),
    };
    const [name, act] = random.pick(Object.entries(actions));
    this.world.note(`${name}, with ${victim?.id} as the victim`);
    act();
  }

  #mend() {
    if (this.#brokenBroker === undefined) return;
    const machine = this.world.cluster.machine(this.#brokenBroker);
    this.#brokenBroker = undefined;
    machine.heal();
    machine.start(() => {});
    this.world.advance(15_000);
  }

  #askCoordinator(api, body, via = 1) {
    let answer;
    this.sendToCoordinator(via, api, body, (response) => {
      answer = response;
    });
    return answer.groups[0];
  }

  #checkCalm() {
    const { cluster } = this.world;
    const describe = (via) => this.#askCoordinator('ShareGroupDescribe', { groupIds: [GROUP] }, via);
    const group = describe();
    const views = (members) => members.map(({ id, epoch, owned }) => `${id} at ${epoch} has ${owned}`).sort();
    const described = group.members.map(({ memberId: id, assignment }) => ({
      id,
      epoch: group.groupEpoch,
      owned: assignment.topicPartitions[0]?.partitions,
    }));
    deepStrictEqual(views(this.#alive), views(described), 'stability: the members and their coordinator disagree');
    ok(
      this.#alive.every(({ owned }) => owned.length > 0),
      'stability: a member is idle',
    );
    ok(
      PARTITIONS.every((index) => this.#alive.some(({ owned }) => owned.includes(index))),
      'stability: a partition is unread',
    );

    for (const partition of PARTITIONS) {
      const leader = cluster.broker(cluster.metadata.partition(TOPIC, partition).leader);
      const { highWatermark } = leader.replicas.find(TOPIC, partition).log;
      this.ledger.checkNothingLost(partition, highWatermark);
      const { inFlight } = leader.sharePartitions.find({ groupId: GROUP, topicId: this.topicId, partition });
      ok(
        inFlight.startOffset === highWatermark,
        `progress: partition ${partition} is stuck at ${inFlight.startOffset}`,
      );
    }

    const [{ nodeId }] = this.world.ask(1, 'FindCoordinator', { coordinatorKeys: [GROUP] }).coordinators;
    cluster.machine(nodeId).stop(() => {});
    this.world.advance(1);
    deepStrictEqual(
      describe(BROKERS.find((id) => id !== nodeId)),
      group,
      'replay: a new coordinator sees another group',
    );
  }
}
