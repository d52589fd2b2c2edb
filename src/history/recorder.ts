import type { Happening } from '../base/events/events.js';
import type { Request, Response } from '../kafka/protocol/apis.js';
import { clipRequest, clipResponse } from './clip.js';
import type { Exchange } from './entries.js';
import type { LatestEntries } from './latest-entries.js';
import { whereFrom } from './to-events.js';
import type { Link, TrafficObserver } from './traffic.js';

interface Unanswered {
  readonly exchange: Exchange;
  /** The broker's answer before it was clipped, to tell whether the client gets the same. */
  outcome?: Response | undefined;
}

/** Turns traffic into entries, and pairs each answer with its request. */
export class Recorder implements Required<TrafficObserver> {
  /** That of the latest entry. */
  serial = 0;
  private readonly unanswered = new WeakMap<Link, Unanswered[]>();
  private readonly arrived = new WeakSet<Request>();

  constructor(
    private readonly now: () => number,
    private readonly entries: LatestEntries,
  ) {}

  add(happening: Happening): void {
    this.entries.add({ kind: 'happening', time: this.now(), serial: ++this.serial, happening });
  }

  addOwnCall(request: Request, response: Response): void {
    const clipped = clipRequest(request);
    this.entries.add({ kind: 'own-call', time: this.now(), serial: ++this.serial, request: clipped, response });
  }

  opened(link: Link): void {
    this.add({ type: 'connection', ...whereFrom(link, undefined), change: 'opened' });
  }

  requested(link: Link, request: Request): void {
    const exchange = {
      link,
      request: clipRequest(request),
      isApplied: false,
      isTrimmed: false,
      outcome: undefined,
      response: undefined,
    };
    this.arrived.add(request);
    const queue = this.unanswered.get(link);
    if (queue) queue.push({ exchange });
    else this.unanswered.set(link, [{ exchange }]);
    this.entries.add({ kind: 'request', time: this.now(), serial: ++this.serial, exchange });
  }

  applied(link: Link, request: Request, response: Response | undefined): void {
    const waiting = this.find(link, request);
    if (!waiting) return;
    const { exchange } = waiting;
    exchange.isApplied = true;
    if (link.principal) exchange.principal = link.principal;
    exchange.isTrimmed = !this.arrived.has(request);
    exchange.outcome = response && clipResponse(response);
    waiting.outcome = response;
    if (!response || !link.isOpen) this.forget(link, waiting);
    this.entries.add({ kind: 'applied', time: this.now(), serial: ++this.serial, exchange });
  }

  responded(link: Link, request: Request, response: Response): void {
    const waiting = this.find(link, request);
    if (!waiting) return;
    this.forget(link, waiting);
    const { exchange } = waiting;
    const isUnchanged = waiting.outcome === response;
    exchange.response = isUnchanged ? exchange.outcome : clipResponse(response);
    const entry = { kind: 'response', time: this.now(), serial: ++this.serial, exchange } as const;
    const { last } = this.entries;
    if (isUnchanged && last?.kind === 'applied' && last.exchange === exchange) this.entries.replaceLast(entry);
    else this.entries.add(entry);
  }

  closed(link: Link, by: 'client' | 'cluster', reason: string | undefined): void {
    // A request that has yet to be applied may still land.
    for (const waiting of this.unanswered.get(link) ?? []) waiting.outcome = undefined;
    const change = by === 'client' ? 'closed' : 'cut';
    this.add({ type: 'connection', ...whereFrom(link, link.clientId), change, ...(reason && { reason }) });
  }

  /** A fault may forward another request in the place of the one that came, so identity will not do. */
  private find(link: Link, { api, correlationId }: Request): Unanswered | undefined {
    return this.unanswered
      .get(link)
      ?.find(({ exchange: { request } }) => request.correlationId === correlationId && request.api === api);
  }

  private forget(link: Link, waiting: Unanswered): void {
    const queue = this.unanswered.get(link) ?? [];
    queue.splice(queue.indexOf(waiting), 1);
  }
}
