import type { RequestContext } from '../../handler.js';

/** Tells a client that came to the wrong broker where the leader is (KIP-951), as far as this broker knows. */
export class LeaderHints {
  private readonly leaders = new Set<number>();

  constructor(private readonly context: Pick<RequestContext<'Produce'>, 'broker' | 'addressOf'>) {}

  currentLeader(topic: string, partition: number): { leaderId: number; leaderEpoch: number } {
    const { leader = -1, leaderEpoch = -1 } = this.context.broker.metadata.partition(topic, partition) ?? {};
    this.leaders.add(leader);
    return { leaderId: leader, leaderEpoch };
  }

  /** Of the leaders that were named. */
  nodeEndpoints(): { nodeId: number; host: string; port: number; rack: string | null }[] {
    if (this.leaders.size === 0) return [];
    return [...this.leaders].flatMap((nodeId) => {
      const broker = this.context.broker.metadata.liveBroker(nodeId);
      return broker ? [{ nodeId, ...this.context.addressOf(nodeId), rack: broker.rack }] : [];
    });
  }
}
