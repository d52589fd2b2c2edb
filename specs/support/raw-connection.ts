import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { decodeResponse, encodeRequest } from '../../src/kafka/protocol/frames.js';

/**
 * One connection that says exactly what it is told to. It is a process of its own, so on the double a timeout costs no
 * real time, and whoever awaits an answer moves the clock.
 */
export class RawConnection {
  #kafka;
  #socket;
  #clientId;
  #received = Buffer.alloc(0);
  #waiting = [];
  #closed;
  #nextCorrelationId = 1;

  /** `client` is as for `kafka.run`, with `ssl` to lay over its TLS options. */
  static async open(kafka, brokerIndex, clientId, { ssl, ...client } = {}) {
    const connection = new RawConnection(kafka, clientId);
    connection.process = kafka.run(
      ({ brokers, clientSettings }) => {
        const trust = clientSettings().kafkajs.ssl;
        return connection.#dial(brokers[brokerIndex], trust && { ...trust, ...ssl });
      },
      { client },
    );
    await connection.process.result();
    return connection;
  }

  constructor(kafka, clientId) {
    this.#kafka = kafka;
    this.#clientId = clientId;
  }

  #dial(address, ssl) {
    const [host, port] = address.split(':');
    this.port = Number(port);
    this.#socket = (ssl ? connectTls : connect)({ host, port: this.port, ...ssl }).setNoDelay();
    this.#socket.on('data', (chunk) => this.#receive(chunk));
    this.#closed = new Promise((resolve) => this.#socket.on('close', resolve)).then(() => {
      for (const { reject } of this.#waiting.splice(0)) reject(new Error('The connection closed'));
    });
    return new Promise((resolve, reject) =>
      this.#socket.on(ssl ? 'secureConnect' : 'connect', resolve).on('error', reject),
    );
  }

  #receive(chunk) {
    this.#received = Buffer.concat([this.#received, chunk]);
    while (this.#received.length >= 4 && this.#received.length >= 4 + this.#received.readInt32BE(0)) {
      const size = 4 + this.#received.readInt32BE(0);
      this.#waiting.shift().resolve(this.#received.subarray(0, size));
      this.#received = this.#received.subarray(size);
    }
  }

  get isOpen() {
    return !this.#socket.destroyed;
  }

  /** The bytes of a request, at the newest stable version unless one is given. */
  frame(api, body, version, correlationId = this.#nextCorrelationId++) {
    return encodeRequest(createRequest(api, body, { version, correlationId, clientId: this.#clientId }));
  }

  write(bytes) {
    this.#socket.write(bytes);
  }

  /** The next response frame. It does not move the clock: pass it to `kafka.wait`. */
  nextFrame() {
    if (!this.isOpen) return Promise.reject(new Error('The connection closed'));
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Sends a request that is answered later. `answered` tells whether it was, and `answer()` waits for the body. */
  send(api, body, version = createRequest(api, {}).version) {
    const pending = { answered: false, answer: () => this.#kafka.wait(response) };
    const response = this.nextFrame().then((frame) => {
      pending.answered = true;
      return decodeResponse(api, version, frame).body;
    });
    // A spec may end without asking for the answer.
    response.catch(() => {});
    this.write(this.frame(api, body, version));
    return pending;
  }

  /** Sends a request and waits for the body of its response. */
  call(api, body, version) {
    return this.send(api, body, version).answer();
  }

  /** Waits until the broker has closed the connection. */
  closed() {
    return this.#kafka.wait(this.#closed);
  }

  /** Sends a FIN. */
  end() {
    this.#socket.end();
  }

  close() {
    this.#socket.destroy();
  }
}
