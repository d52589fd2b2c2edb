import { Random } from '../../../../../src/base/random.js';
import { BrokerConnection } from '../../../../../src/kafka/broker/connection.js';
import { Cluster } from '../../../../../src/kafka/cluster/cluster.js';
import { NO_LEADER } from '../../../../../src/kafka/cluster/controller/metadata.js';
import { OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC } from '../../../../../src/kafka/cluster/coordinator-host.js';
import { createRequest } from '../../../../../src/kafka/protocol/apis.js';
import { Scheduler } from '../../../../../src/sim/events/scheduler.js';

export const BROKERS = [1, 2, 3];

/** Keeps two replicas in sync and elects cleanly. Transactions write here. */
export const SAFE = 'safe';
/** Takes writes on one replica and allows unclean elections. */
export const RISKY = 'risky';

const PARTITION_COUNTS = { [SAFE]: 2, [RISKY]: 1, [TRANSACTION_STATE_TOPIC]: 2, [OFFSETS_TOPIC]: 1 };
export const PARTITIONS = Object.entries(PARTITION_COUNTS).flatMap(([topic, count]) =>
  Array.from({ length: count }, (_, partition) => ({ topic, partition, name: `${topic}-${partition}` })),
);
export const STATE_PARTITIONS = PARTITION_COUNTS[TRANSACTION_STATE_TOPIC];

const SETTINGS = {
  'min.insync.replicas': '2',
  'offsets.topic.num.partitions': String(PARTITION_COUNTS[OFFSETS_TOPIC]),
  'transaction.state.log.min.isr': '2',
  'transaction.state.log.num.partitions': String(STATE_PARTITIONS),
};

/** A cluster on a clock of its own, with a way in for requests and a hand on its steps. */
export class World {
  readonly clock = new Scheduler(Date.UTC(2030, 0));
  /** All that happened, for whoever reads a failure. */
  readonly trace = [];
  /** The names of the interesting states that this run has been in. */
  readonly reached = new Set();
  /** The kinds of step that are being held, each on one broker: `txn-markers 2`. */
  readonly holds = new Set();
  #held = [];
  #watched = new WeakSet();
  #onEvent;

  constructor(seed, onEvent) {
    this.random = new Random(seed);
    const features = { 'transaction.version': this.random.pick([1, 2, 2]) };
    this.#onEvent = (event) => {
      this.note(event);
      onEvent(event);
    };
    const steps = { pass: (step, proceed) => this.#pass(step, proceed) };
    const environment = {
      clock: this.clock,
      random: this.random.fork('cluster'),
      steps,
      owners: new Map(),
      emit: this.#onEvent,
    };
    this.cluster = new Cluster({ brokerIds: BROKERS, config: SETTINGS, racks: new Map(), features }, environment);
  }

  createTopics() {
    this.clock.flush();
    const configs = [
      { name: 'min.insync.replicas', value: '1' },
      { name: 'unclean.leader.election.enable', value: 'true' },
    ];
    const topics = [SAFE, RISKY].map((name) => ({
      name,
      numPartitions: PARTITION_COUNTS[name],
      replicationFactor: 3,
      configs: name === RISKY ? configs : [],
    }));
    this.ask(1, 'CreateTopics', { topics, timeoutMs: 1000 });
    for (const keyType of [0, 1]) this.ask(1, 'FindCoordinator', { keyType, coordinatorKeys: ['any'] });
  }

  note(what) {
    this.trace.push({ time: this.clock.now(), what });
  }

  /** Sends a request on a connection of its own. `done` gets the response's body, or nothing if there will be none. */
  send(brokerId, api, body, version, done) {
    const broker = this.cluster.broker(brokerId);
    if (!broker) return done(undefined);
    const client = {
      owner: { presence: 'simulated' },
      addressOf: (port) => ({ host: 'kafka', port }),
      closed: () => done(undefined),
    };
    const connection = new BrokerConnection(broker, client);
    connection.handle(createRequest(api, body, { version }), (response) => {
      connection.close();
      done(response?.body);
    });
    this.clock.flush();
  }

  /** The answer to a request, if it comes without time passing. */
  ask(brokerId, api, body, version = undefined) {
    let answer;
    this.send(brokerId, api, body, version, (response) => {
      answer = response;
    });
    return answer;
  }

  advance(ms) {
    this.clock.advanceTo(this.clock.now() + ms);
  }

  releaseSteps() {
    this.holds.clear();
    for (const proceed of this.#held.splice(0)) proceed();
  }

  /** Kafka drops the marker of a partition that has no leader. No event tells of that, so this listens in. */
  #watchMarkers(broker) {
    if (!broker || this.#watched.has(broker)) return;
    this.#watched.add(broker);
    const { sendMarker } = broker.host;
    broker.host.sendMarker = (marker, done) =>
      sendMarker(marker, (errorCode) => {
        if (broker.metadata.partition(marker.topic, marker.partition).leader === NO_LEADER)
          this.#onEvent({ type: 'marker dropped' });
        done(errorCode);
      });
  }

  #pass(step, proceed) {
    if (step.name === 'txn-markers') this.#watchMarkers(this.cluster.broker(step.broker));
    if (!this.holds.has(`${step.name} ${step.broker}`)) return proceed();
    this.reached.add(`held ${step.name}`);
    this.#held.push(proceed);
  }
}
