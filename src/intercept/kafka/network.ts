import type { Layout } from '../net/layout.js';
import { type ListenerOwner, ListenerSet, type NetworkContext } from './listener-set.js';

/** Every way into one cluster. */
export class Network {
  private readonly listenerSets = new Set<ListenerSet>();
  private readonly isolatedBrokers = new Set<number>();
  private readonly context: NetworkContext;
  private connectionCount = 0;

  constructor(parts: Pick<NetworkContext, 'backend' | 'adapter' | 'traffic' | 'act' | 'fail'>, layout: Layout) {
    this.context = {
      ...parts,
      layout,
      isolatedBrokers: this.isolatedBrokers,
      nextConnectionId: () => ++this.connectionCount,
    };
    parts.backend.onBrokersChanged(() => this.followBrokers());
  }

  async openListeners(owner: ListenerOwner | undefined): Promise<ListenerSet> {
    const listenerSet = await ListenerSet.open(this.context, owner);
    this.listenerSets.add(listenerSet);
    listenerSet.followBrokers();
    return listenerSet;
  }

  setIsolated(brokerId: number, isolated: boolean): void {
    if (isolated) this.isolatedBrokers.add(brokerId);
    else this.isolatedBrokers.delete(brokerId);
    this.followBrokers();
    for (const listenerSet of this.listenerSets) listenerSet.resume();
  }

  close(): void {
    for (const listenerSet of this.listenerSets) listenerSet.close('still connected when the cluster stopped');
    this.listenerSets.clear();
  }

  private followBrokers(): void {
    for (const listenerSet of this.listenerSets) listenerSet.followBrokers();
  }
}
