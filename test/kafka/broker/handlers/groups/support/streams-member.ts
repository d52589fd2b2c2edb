import { ok } from 'node:assert';
import { GROUP, Member, REBALANCE_TIMEOUT_MS } from './member.js';

const TOPICS = ['orders', 'refunds'];
const NO_TASKS = { activeTasks: [], standbyTasks: [], warmupTasks: [] };
/** Each subtopology has the name of its topic, so that a task is named as its partition is. */
const TOPOLOGY = {
  subtopologies: TOPICS.map((topic) => ({
    subtopologyId: topic,
    sourceTopics: [topic],
    stateChangelogTopics: [{ name: `${topic}-changelog`, replicationFactor: 1 }],
  })),
};

const namesOf = (tasks) =>
  tasks.flatMap(({ subtopologyId, partitions }) => partitions.map((index) => `${subtopologyId}/${index}`));

/** A thread of one of three Kafka Streams processes. It owns its active tasks, and takes its time over revocations. */
export class StreamsMember extends Member {
  static groupSettings = [{ name: 'streams.num.standby.replicas', value: '1' }];

  id = this.world.random.kafkaUuid();
  #processId = `process-${this.world.random.int(3)}`;
  #epoch = 0;
  #told = NO_TASKS;
  #held = NO_TASKS;

  /** Streams groups have no static members, and all their members have one topology. */
  constructor(run) {
    super(run, null, TOPICS);
  }

  goodbye() {
    return ['StreamsGroupHeartbeat', { groupId: GROUP, memberId: this.id, memberEpoch: -1 }];
  }

  join() {
    this.#epoch = 0;
    this.#hold(NO_TASKS);
    this.#heartbeat({ topology: TOPOLOGY, processId: this.#processId, rebalanceTimeoutMs: REBALANCE_TIMEOUT_MS });
  }

  #hold(tasks) {
    this.#held = tasks;
    this.owned = namesOf(tasks.activeTasks);
  }

  #heartbeat(fields = {}) {
    this.request(
      'StreamsGroupHeartbeat',
      { groupId: GROUP, memberId: this.id, memberEpoch: this.#epoch, ...this.#held, ...fields },
      (error, response) => this.#handle(error, response),
      (response) => this.#check(response),
    );
  }

  #handle(error, response) {
    // Kafka tells tasks only once, so a member that may have missed them must join again to hear them.
    if (error !== 'NONE') return this.after(1000, () => this.join());
    const { memberEpoch, activeTasks, standbyTasks } = response;
    this.#epoch = memberEpoch;
    if (activeTasks) this.#told = { ...NO_TASKS, activeTasks, standbyTasks };
    const mustRevoke = this.owned.some((task) => !namesOf(this.#told.activeTasks).includes(task));
    const dawdles = mustRevoke && this.run.isStormy && this.world.random.int(3) > 0;
    if (!dawdles) this.#hold(this.#told);
    this.after(response.heartbeatIntervalMs, () => this.#heartbeat());
  }

  #check({ memberEpoch, activeTasks, standbyTasks }) {
    this.run.assigned(this, memberEpoch, namesOf(activeTasks ?? this.#told.activeTasks));
    if (!activeTasks) return;
    if (standbyTasks.length > 0) this.world.reached.add('a standby task');
    const tasks = (this.run.describe()?.members ?? [])
      .filter(({ processId }) => processId === this.#processId)
      .flatMap(({ assignment }) => namesOf([...assignment.activeTasks, ...assignment.standbyTasks]));
    ok(new Set(tasks).size === tasks.length, `one copy: ${this.#processId} has a task twice among ${tasks}`);
  }
}
