import { Random } from '../../../src/base/random.js';
import { NO_SECURITY } from '../../../src/kafka/cluster/security/listeners.js';
import { MalformedError } from '../../../src/kafka/protocol/error-codes.js';
import { decodeRequest, encodeResponse } from '../../../src/kafka/protocol/frames.js';
import { Scheduler } from '../../../src/sim/events/scheduler.js';
import { doubleTarget } from '../../../src/targets/double/double-target.js';
import { CLOSED, mayPark, SILENCE } from './exchange.js';

const LONGEST_WAIT_MS = 5_000;

/** A new double for one sequence, spoken to in bytes. Its clock keeps up with Kafka's, and skips a request's wait. */
export class DoubleSide {
  address = { host: 'double', port: 9092 };
  #clock = new Scheduler(Date.now());
  #connections = [];
  #target;

  constructor(blueprint) {
    const steps = { pass: (_step, proceed) => proceed() };
    const environment = { clock: this.#clock, random: new Random(0), steps, owners: new Map(), emit() {} };
    this.#target = doubleTarget(blueprint, environment, () => this.#clock.flush());
  }

  now() {
    return this.#clock.now();
  }

  send(exchange) {
    const connection = this.#idleConnection(exchange.actor);
    connection.exchange = exchange;
    try {
      // No two requests share a millisecond.
      this.#clock.advanceTo(Math.max(this.now() + 1, Date.now()));
      deliver(exchange, connection.upstream);
      this.#clock.flush();
      const limit = this.now() + LONGEST_WAIT_MS;
      while (!exchange.isAnswered && !mayPark(exchange) && this.#clock.fireNext(limit));
    } catch (error) {
      exchange.settle(`the double threw ${error.stack.split('\n', 3).join(' ')}`);
    }
    return exchange;
  }

  close() {
    return this.#target.stop();
  }

  #idleConnection(actor) {
    const idle = this.#connections.find(({ exchange }) => exchange.actor === actor && exchange.isAnswered);
    if (idle) return idle;
    const connection = {};
    connection.upstream = this.#target.connect(this.#target.brokerIds[0], {
      owner: { presence: 'simulated' },
      arrival: { listener: NO_SECURITY.listeners[0], clientHost: '/127.0.0.1' },
      addressOf: () => this.address,
      closed: () => {
        this.#connections = this.#connections.filter((other) => other !== connection);
        connection.exchange.settle(CLOSED);
      },
    });
    this.#connections.push(connection);
    return connection;
  }
}

function deliver(exchange, upstream) {
  let request;
  try {
    request = decodeRequest(exchange.frame);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    upstream.sendUnreadable(exchange.frame, (frame) => exchange.receive(frame));
    return;
  }
  upstream.send(request, exchange.frame, (response) => {
    if (response) exchange.receive(Buffer.concat(encodeResponse(response)));
    else exchange.settle(SILENCE);
  });
}
