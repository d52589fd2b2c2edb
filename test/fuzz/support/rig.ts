import { History } from '../../../src/history/history.js';
import { createInterceptors } from '../../../src/intercept/interceptors.js';
import { ClientConnection } from '../../../src/intercept/kafka/client-connection.js';
import { BrokerConnection } from '../../../src/kafka/broker/connection.js';
import { Cluster } from '../../../src/kafka/cluster/cluster.js';
import { NO_SECURITY } from '../../../src/kafka/cluster/security/listeners.js';
import { createRequest } from '../../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../../src/kafka/protocol/frames.js';
import { Scheduler } from '../../../src/sim/events/scheduler.js';

const MOST_TIMERS_AT_ONCE = 200_000;
const SECURITY = { listeners: [], users: new Map([['alice', { PLAIN: 'secret' }]]) };
const CONFIG = {
  'offsets.topic.num.partitions': '1',
  'transaction.state.log.num.partitions': '1',
  'share.coordinator.state.topic.num.partitions': '1',
  'group.initial.rebalance.delay.ms': '0',
  'delegation.token.secret.key': 'key',
};

/** A cluster with all that a request passes but the socket, so that a run is synchronous and an error reaches it. */
export class Rig {
  readonly clock = new Scheduler(Date.UTC(2030, 0));
  readonly history = new History(() => this.clock.now());
  #interceptors = createInterceptors({ clock: this.clock, history: this.history });
  #connectionCount = 0;

  constructor(random, brokerIds, config) {
    const emit = (event) => this.history.record(event);
    const environment = { clock: this.clock, random, steps: this.#interceptors.points, owners: new Map(), emit };
    const blueprint = { brokerIds, config: { ...CONFIG, ...config }, racks: new Map(), features: {} };
    this.cluster = new Cluster(blueprint, environment);
    this.clock.flush();
  }

  /** `write` gives the frames that came back without time passing. */
  connect(listener = NO_SECURITY.listeners[0]) {
    const answers = [];
    const connection = new ClientConnection({
      id: ++this.#connectionCount,
      broker: 1,
      clientProcess: { name: 'fuzz', presence: 'simulated', requested() {} },
      arrival: { listener, clientHost: '/127.0.0.1' },
      wire: { write: (pieces) => answers.push(Buffer.concat(pieces)) > 0, setReading() {}, close() {} },
      backend: { maxRequestBytes: 104_857_600, connect: (id, peer) => this.#upstream(id, peer) },
      adapter: this.#interceptors.kafka,
      traffic: this.history.traffic,
      addressOf: (port) => ({ host: 'kafka', port: 9092 + (port & 0xff) }),
      isSilenced: () => false,
      act: (task) => task(),
      finished() {},
    });
    const write = (bytes) => {
      connection.received(bytes);
      this.clock.flush();
      return answers.splice(0);
    };
    const ask = (request) => {
      const [frame] = write(encodeRequest(request));
      return frame && decodeResponse(request.api, request.version, frame).body;
    };
    return { connection, write, ask, call: (api, body, version) => ask(createRequest(api, body, { version })) };
  }

  advance(ms) {
    const until = this.clock.now() + ms;
    this.clock.flush();
    for (let count = 0; this.clock.fireNext(until); count++) {
      if (count > MOST_TIMERS_AT_ONCE) throw new Error(`More than ${MOST_TIMERS_AT_ONCE} timers fired in ${ms} ms`);
    }
    this.clock.advanceTo(until);
  }

  #upstream(brokerId, peer) {
    const broker = this.cluster.broker(brokerId);
    const connection = broker && new BrokerConnection(broker, peer, SECURITY);
    return {
      send: (request, frame, done) => connection?.handle(request, done, frame.length - 4),
      sendUnreadable: (bytes, done) => connection?.handleUnreadable(bytes, done),
      close: () => connection?.close(),
    };
  }
}
