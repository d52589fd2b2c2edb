import type { Clock } from '../../base/clock.js';
import type { Controller } from './controller/controller.js';
import { Signal } from './signal.js';

/** The least that one node knows of a broker's run. */
export interface PeerNode {
  readonly serving: boolean;
  readonly lifecycle: { readonly brokerEpoch: number | undefined };
}

/** The network between the nodes: who is running, and who can hear whom. */
export class Interconnect<Peer extends PeerNode = PeerNode> {
  /** A node came or went, or a link was silenced or healed. */
  readonly linksChanged: Signal;
  /** As `linksChanged`, or a broker learnt something from the controller: a refused request may now succeed. */
  readonly anythingChanged: Signal;
  private readonly nodes = new Map<number, Peer>();
  private readonly isolatedAt = new Map<number, number>();
  private readonly stalledAt = new Map<number, number>();
  private activeController: Controller | undefined;

  constructor(private readonly clock: Clock) {
    this.linksChanged = new Signal(clock);
    this.anythingChanged = new Signal(clock);
  }

  get controller(): Controller | undefined {
    return this.activeController;
  }

  /** The broker's current run, which may still be starting. */
  node(id: number): Peer | undefined {
    return this.nodes.get(id);
  }

  controllerFrom(id: number): Controller | undefined {
    return this.isolatedAt.has(id) ? undefined : this.activeController;
  }

  /** The epoch in the broker's heartbeats, while they reach the controller. */
  epochHeardFrom(id: number): number | undefined {
    return this.controllerFrom(id) && this.node(id)?.lifecycle.brokerEpoch;
  }

  connects(from: number, to: number): boolean {
    return from === to || !(this.isolatedAt.has(from) || this.isolatedAt.has(to));
  }

  get blocksAnyFetch(): boolean {
    return this.stalledAt.size > 0 || this.isolatedAt.size > 0;
  }

  /** Since when the follower's fetches have not reached the leader, or `undefined` while they do. */
  fetchesBlockedSince(follower: number, leader: number): number | undefined {
    const times = [this.stalledAt.get(follower), this.isolatedAt.get(follower), this.isolatedAt.get(leader)];
    const since = Math.min(...times.map((time) => time ?? Number.POSITIVE_INFINITY));
    return Number.isFinite(since) ? since : undefined;
  }

  setController(controller: Controller | undefined): void {
    this.activeController = controller;
    this.changed();
  }

  setNode(id: number, node: Peer | undefined): void {
    if (node) this.nodes.set(id, node);
    else this.nodes.delete(id);
    this.changed();
  }

  isolate(id: number): void {
    if (!this.isolatedAt.has(id)) this.isolatedAt.set(id, this.clock.now());
    this.changed();
  }

  stall(id: number): void {
    if (!this.stalledAt.has(id)) this.stalledAt.set(id, this.clock.now());
    this.changed();
  }

  heal(id: number): void {
    this.isolatedAt.delete(id);
    this.stalledAt.delete(id);
    this.changed();
  }

  changed(): void {
    this.linksChanged.raise();
    this.anythingChanged.raise();
  }
}
