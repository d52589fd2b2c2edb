import { Errors, errorName } from '../../src/kafka/protocol/error-codes.js';
import { RawConnection } from './raw-connection.js';
import { loginOf, signIn } from './raw-sasl.js';

export { buildBatch } from '../../src/kafka/protocol/records/build-batch.js';
export { readMarker } from '../../src/kafka/protocol/records/marker.js';
export { readBatches } from '../../src/kafka/protocol/records/record-batch.js';
export { Errors, errorName };

const COORDINATOR_TYPES = { group: 0, transaction: 1 };
const COORDINATOR_NOT_READY = [
  Errors.COORDINATOR_NOT_AVAILABLE,
  Errors.COORDINATOR_LOAD_IN_PROGRESS,
  Errors.NOT_COORDINATOR,
];

/** Opens raw connections, for what no library will send. Each call opens a new one. */
export class RawClient {
  #kafka;
  #client;
  #connections;

  constructor(kafka, client = {}, connections = []) {
    this.#kafka = kafka;
    this.#client = client;
    this.#connections = connections;
  }

  /** The same for another user, or for the options of `kafka.clientSettings`. It closes with this one. */
  as(client) {
    return new RawClient(this.#kafka, typeof client === 'string' ? { user: client } : client, this.#connections);
  }

  /** To the broker with this id, or to the first. Signs in where the listener has SASL. */
  async connect(brokerId, clientId = 'raw') {
    const connection = await this.dial(brokerId, clientId);
    const { ssl: _, ...client } = this.#client;
    const { sasl } = this.#kafka.clientSettings(client).kafkajs;
    const outcome = sasl && (await signIn(connection, await loginOf(sasl)));
    if (outcome?.errorCode) throw new Error(`${errorName(outcome.errorCode)}: ${outcome.errorMessage}`);
    return connection;
  }

  /** As `connect`, without signing in. */
  async dial(brokerId, clientId = 'raw') {
    const index = brokerId === undefined ? 0 : this.#kafka.brokers.indexOf(this.#kafka.broker(brokerId).address);
    const connection = await RawConnection.open(this.#kafka, index, clientId, this.#client);
    connection.brokerId = brokerId;
    this.#connections.push(connection);
    return connection;
  }

  /** To the leader of a partition. */
  async leaderOf(topic, partition = 0) {
    const handle = this.#kafka.topic(topic).partition(partition);
    const { leader } = await this.#kafka.until(() => handle.describe().then((now) => now.leader !== null && now));
    return this.connect(leader);
  }

  /** To the coordinator of a 'group' or a 'transaction', once it has loaded. Asks `viaBrokerId`, or the first. */
  async coordinatorOf(type, key, viaBrokerId) {
    const bootstrap = await this.connect(viaBrokerId);
    const connection = await this.retry(async () => {
      const request = { keyType: COORDINATOR_TYPES[type], coordinatorKeys: [key] };
      const [found] = (await bootstrap.call('FindCoordinator', request)).coordinators;
      if (found.errorCode !== Errors.NONE) return false;
      const candidate = await this.connect(found.nodeId);
      if (!COORDINATOR_NOT_READY.includes(await probeCoordinator(candidate, type, key))) return candidate;
      candidate.close();
      return false;
    });
    bootstrap.close();
    return connection;
  }

  /** Repeats `attempt`, which may send requests, every 50 ms of cluster time until it returns anything but false. */
  async retry(attempt) {
    const giveUpAt = this.#kafka.clock.now() + 90_000;
    for (;;) {
      const result = await attempt();
      if (result !== false) return result;
      if (this.#kafka.clock.now() > giveUpAt) throw new Error(`Still false after 90 s: ${attempt}`);
      await this.#kafka.clock.advance(50);
    }
  }

  close() {
    for (const connection of this.#connections) connection.close();
  }
}

async function probeCoordinator(connection, type, key) {
  if (type === 'group') return (await connection.call('DescribeGroups', { groups: [key] })).groups[0].errorCode;
  return (await connection.call('DescribeTransactions', { transactionalIds: [key] })).transactionStates[0].errorCode;
}
