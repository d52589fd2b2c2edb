import { connect, type Socket } from 'node:net';
import type { Address } from '../../../base/address.js';
import { type Sender, senderAfterSasl } from './sender.js';

/** A stalled link carries no bytes. A cut one does not even tell that the other end has closed. */
export type LinkState = 'open' | 'stalled' | 'cut';

/** One connection between two nodes, which passes through this process so that it can go silent. */
export class Link {
  readonly #caller: Socket;
  readonly #callee: Socket;
  /** Bytes that wait, by the socket they are for. */
  readonly #held: Map<Socket, Buffer[]>;
  #sender: Sender | 'signing in' | undefined;
  #firstBytes = Buffer.alloc(0);
  #broken = false;

  constructor(
    caller: Socket,
    destination: Address,
    private readonly stateOf: (sender: Sender | undefined) => LinkState,
    private readonly onGone: () => void,
  ) {
    this.#caller = caller;
    this.#callee = connect({ ...destination, noDelay: true });
    this.#held = new Map();
    this.#carry(this.#caller, this.#callee);
    this.#carry(this.#callee, this.#caller);
  }

  /** Passes on whatever the link's state now allows. */
  flush(): void {
    const state = this.stateOf(typeof this.#sender === 'object' ? this.#sender : undefined);
    // What was held dies with the connection: a crashed leader's last records must not reach a healed follower.
    if (this.#broken) {
      if (state !== 'cut') this.#hangUp();
      return;
    }
    if (state !== 'open' || this.#sender === undefined) return;
    for (const [socket, chunks] of this.#held) {
      for (const chunk of chunks.splice(0)) socket.write(chunk);
    }
  }

  /** One of its ends has gone. */
  break(): void {
    this.#broken = true;
    this.flush();
  }

  destroy(): void {
    this.#caller.destroy();
    this.#callee.destroy();
  }

  #hangUp(): void {
    for (const socket of this.#held.keys()) socket.destroySoon();
  }

  // Nodes send one request at a time on a connection, which bounds what is held.
  #carry(from: Socket, to: Socket): void {
    const chunks: Buffer[] = [];
    this.#held.set(to, chunks);
    from.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if (from === this.#caller && typeof this.#sender !== 'object') {
        this.#firstBytes = Buffer.concat([this.#firstBytes, chunk]);
        this.#sender = senderAfterSasl(this.#firstBytes);
      }
      this.flush();
    });
    from.on('error', () => from.destroy());
    from.on('close', () => {
      this.break();
      if (to.closed) this.onGone();
    });
  }
}
