import type { Happening } from '../../../base/events/events.js';
import type { Link, Watcher } from '../../../history/traffic.js';
import type { Request } from '../../../kafka/protocol/apis.js';

/** Knows which connections have spoken for each transactional id. */
export class TransactionWatcher implements Watcher {
  private readonly links = new Map<string, Set<Link>>();

  requested(link: Link, request: Request): void {
    const id = transactionalIdOf(request);
    if (!id) return;
    const links = this.links.get(id) ?? new Set<Link>();
    if (links.has(link)) return;
    for (const earlier of links) if (!earlier.isOpen) links.delete(earlier);
    this.links.set(id, links.add(link));
  }

  prune(happening: Happening): void {
    if (happening.type === 'transaction' && happening.state === 'Dead') this.links.delete(happening.transactionalId);
  }

  /** The ids whose producer has no connection left. */
  abandonedIds(): string[] {
    return [...this.links].filter(([, links]) => ![...links].some((link) => link.isOpen)).map(([id]) => id);
  }
}

function transactionalIdOf(request: Request): string | null {
  switch (request.api) {
    case 'AddPartitionsToTxn':
      return request.body.v3AndBelowTransactionalId;
    case 'InitProducerId':
    case 'AddOffsetsToTxn':
    case 'TxnOffsetCommit':
    case 'Produce':
    case 'EndTxn':
      return request.body.transactionalId;
    default:
      return null;
  }
}
