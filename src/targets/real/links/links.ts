import { type AddressInfo, createServer, type Server } from 'node:net';
import type { Address } from '../../../base/address.js';
import { close, listen } from '../ports.js';
import { Link, type LinkState } from './link.js';
import type { Sender } from './sender.js';

/** The network between a real cluster's nodes: a relay in front of each node's internal listener. */
export class Links {
  readonly #relays: Server[] = [];
  readonly #links = new Set<Link>();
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
      this.#links.add(link);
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

  heal(nodeId: number): void {
    this.#isolated.delete(nodeId);
    this.#stalled.delete(nodeId);
    for (const link of this.#links) link.flush();
  }

  async close(): Promise<void> {
    const closing = this.#relays.map(close);
    for (const link of this.#links) link.destroy();
    await Promise.all(closing);
  }

  #stateOf(sender: Sender | undefined, receiverId: number): LinkState {
    if (this.#isolated.has(receiverId)) return 'cut';
    if (sender?.nodeId === undefined) return 'open';
    if (this.#isolated.has(sender.nodeId)) return 'cut';
    return sender.replicates && this.#stalled.has(sender.nodeId) ? 'stalled' : 'open';
  }
}
