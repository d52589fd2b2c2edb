import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Address } from '../../../base/address.js';
import { close, listen } from '../ports.js';
import { Link, type LinkState } from './link.js';
import type { Sender } from './sender.js';

/** The network between a real cluster's nodes: a relay in front of each node's internal listener. */
export class Links {
  readonly #relays: Server[] = [];
  /** With the node that each leads to. */
  readonly #links = new Map<Link, number>();
  readonly #isolated = new Set<number>();
  readonly #stalled = new Set<number>();

  /** Opens a relay to a node, and gives the loopback port at which other nodes should look for it. */
  async relayTo(nodeId: number, destination: Address): Promise<number> {
    const relay = createServer({ noDelay: true }, (socket) => {
      const link: Link = new Link(
        socket,
        destination,
        (sender) => this.#stateOf(sender, nodeId),
        () => this.#links.delete(link),
      );
      this.#links.set(link, nodeId);
    });
    this.#relays.push(relay);
    await listen(relay, 0);
    return (relay.address() as AddressInfo).port;
  }

  isolate(nodeId: number): void {
    this.#isolated.add(nodeId);
  }

  stallReplication(nodeId: number): void {
    this.#stalled.add(nodeId);
  }

  /** A process's end may be heard of before that of its sockets, and a `heal` in between would pass on what they held. */
  nodeCrashed(nodeId: number): void {
    for (const [link, receiverId] of this.#links) if (receiverId === nodeId) link.break();
  }

  heal(nodeId: number): void {
    this.#isolated.delete(nodeId);
    this.#stalled.delete(nodeId);
    for (const link of this.#links.keys()) link.flush();
  }

  async close(): Promise<void> {
    const closing = this.#relays.map(close);
    for (const link of this.#links.keys()) link.destroy();
    await Promise.all(closing);
  }

  #stateOf(sender: Sender | undefined, receiverId: number): LinkState {
    if (this.#isolated.has(receiverId)) return 'cut';
    if (sender?.nodeId === undefined) return 'open';
    if (this.#isolated.has(sender.nodeId)) return 'cut';
    return sender.replicates && this.#stalled.has(sender.nodeId) ? 'stalled' : 'open';
  }
}
