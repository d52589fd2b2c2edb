import { connect } from 'node:net';
import { FrameSplitter } from '../../../src/intercept/kafka/frame-splitter.js';
import { expectsResponse } from '../../../src/kafka/protocol/apis.js';
import { CLOSED, Exchange, SILENCE } from './exchange.js';

const MAX_RESPONSE_BYTES = 2 ** 30;
export const ANSWER_TIMEOUT_MS = 30_000;

/** One sequence's connections to the broker that is the judge. Each actor has its own, and another while that one waits. */
export class KafkaSide {
  #connections = [];

  constructor(address) {
    this.address = address;
  }

  now() {
    return Date.now();
  }

  /** Resolves once the request is on its way. */
  async send(exchange) {
    const connection = await this.#idleConnection(exchange.actor);
    connection.send(exchange);
    return exchange;
  }

  /** The tool's own business, which is not compared. Throws unless a response comes. */
  async call(api, draft, version) {
    const exchange = await this.send(new Exchange('tool', api, version, draft));
    await answered(exchange, ANSWER_TIMEOUT_MS);
    if (exchange.hasBody) return exchange.answer;
    throw new Error(`${this.address.host}:${this.address.port} did not answer ${api}: ${exchange.answer}`);
  }

  close() {
    for (const { socket } of this.#connections) socket.destroy();
  }

  async #idleConnection(actor) {
    const idle = this.#connections.find((connection) => connection.actor === actor && connection.isIdle);
    if (idle) return idle;
    const connection = new Connection(this.address, actor);
    this.#connections.push(connection);
    // Until the broker has taken a connection in, requests on others can overtake its first.
    await answered(connection.ping(), ANSWER_TIMEOUT_MS);
    if (connection.isIdle) return connection;
    throw new Error(`No broker answers at ${this.address.host}:${this.address.port}`, { cause: connection.error });
  }
}

export async function answered(exchange, withinMs) {
  if (exchange.isAnswered) return;
  let timer;
  await Promise.race([exchange.done, new Promise((resolve) => (timer = setTimeout(resolve, withinMs)))]);
  clearTimeout(timer);
}

class Connection {
  #frames = new FrameSplitter(MAX_RESPONSE_BYTES);
  #exchange;

  constructor(address, actor) {
    this.actor = actor;
    this.socket = connect(address).setNoDelay();
    this.socket.on('data', (chunk) => {
      this.#frames.push(chunk);
      const frame = this.#frames.next();
      if (frame) this.#exchange.receive(frame);
    });
    this.socket.on('error', (error) => {
      this.error = error;
    });
    this.socket.on('close', () => this.#exchange.isAnswered || this.#exchange.settle(CLOSED));
  }

  get isIdle() {
    return this.#exchange.isAnswered && !this.socket.destroyed;
  }

  send(exchange) {
    this.#exchange = exchange;
    this.socket.write(exchange.frame);
    if (expectsResponse(exchange)) return;
    // Only the next request shows whether the broker has hung up.
    const next = this.ping();
    next.done.then(() => exchange.settle(next.hasBody ? SILENCE : next.answer));
  }

  ping() {
    const exchange = new Exchange(this.actor, 'DescribeCluster', 0, {});
    this.send(exchange);
    return exchange;
  }
}
