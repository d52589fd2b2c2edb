import type { Owner } from '../../../base/clock.js';
import type { Uuid } from '../../protocol/tables.js';
import type { ReplicaHost } from './replica-host.js';

/** Kafka needs up to a second to make a log, begin to fetch and join the ISR. */
const SETUP_MS = 200;

/** The connection that asked for a reassignment. */
export interface Requester {
  readonly owner: Owner;
  onDisconnect(listener: () => void): () => void;
}

/** The replicas that reassignments are adding to a broker. They wait to fetch, so that no move is over at once. */
export class NewReplicas {
  private readonly waiting = new Set<string>();

  constructor(private readonly node: ReplicaHost) {}

  /** The wait ends early if the requester hangs up, since after that nothing may ever move a manual clock. */
  setUp(topicId: Uuid, partition: number, { owner, onDisconnect }: Requester): void {
    if (this.has(topicId, partition)) return;
    const { clock, replicas } = this.node;
    const key = keyOf(topicId, partition);
    this.waiting.add(key);
    const end = () => {
      timer.cancel();
      stopWatching();
      this.waiting.delete(key);
      clock.defer(() => replicas.wake(topicId, partition));
    };
    const timer = clock.deadline({ kind: 'timeout', delayMs: SETUP_MS, owners: () => [owner] }, end);
    const stopWatching = onDisconnect(end);
  }

  has(topicId: Uuid, partition: number): boolean {
    return this.waiting.size > 0 && this.waiting.has(keyOf(topicId, partition));
  }
}

function keyOf(topicId: Uuid, partition: number): string {
  return `${topicId}/${partition}`;
}
