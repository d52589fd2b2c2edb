import type { Link, TrafficObserver } from '../../history/traffic.js';
import type { ApiName, Request, Response } from '../../kafka/protocol/apis.js';
import { LONGEST_HOLD_MS } from '../time/pacer.js';
import type { Stopwatch } from '../time/stopwatch.js';

/** The longest silence of a member that is running: between two fetches, and between two heartbeats. */
const SILENCE_MS = { fetching: 250, member: 5500 };
/** A member that talks, and has not fetched for this long, has paused or owns nothing. */
const FETCH_GAP_MS = 1000;
const MEMBERSHIP = /^(JoinGroup|Heartbeat|(Consumer|Share|Streams)GroupHeartbeat)$/;

/** What was last heard from one start of a process that lives in real time. */
interface Pulse {
  readonly links: Set<Link>;
  /** Those on which it is waiting for the cluster. */
  readonly unanswered: Set<Link>;
  heardAt: number;
  coordinator?: Link | undefined;
  fetch?: { readonly link: Link; readonly at: number };
}

/**
 * Real time in which the processes that live in real time were running. A member of a group never stops talking, so one
 * that is silent is starved of CPU or blocked in a handler, and that time says nothing of what it has left to do.
 */
export class ClientStopwatch implements TrafficObserver {
  private readonly pulses = new Map<object, Pulse>();
  private elapsedMs = 0;
  private lastReadAt: number;

  constructor(private readonly stopwatch: Pick<Stopwatch, 'read'>) {
    this.lastReadAt = stopwatch.read();
  }

  get isStopped(): boolean {
    return this.pulses.size > 0 && this.isAnySilentAt(this.stopwatch.read());
  }

  read(): number {
    const now = this.stopwatch.read();
    if (!this.isAnySilentAt(now)) this.elapsedMs += now - this.lastReadAt;
    this.lastReadAt = now;
    return this.elapsedMs;
  }

  requested(link: Link, request: Request): void {
    const { incarnation, owner } = link;
    if (!incarnation || owner.presence !== 'connected') return;
    const pulse = this.pulses.get(incarnation) ?? { links: new Set(), unanswered: new Set(), heardAt: 0 };
    this.pulses.set(incarnation, pulse);
    this.heard(pulse, link, request.api);
    pulse.links.add(link);
    pulse.unanswered.add(link);
    if (isGoodbye(request)) pulse.coordinator = undefined;
    else if (MEMBERSHIP.test(request.api)) pulse.coordinator = link;
  }

  applied(link: Link, request: Request, response: Response | undefined): void {
    if (response === undefined) this.responded(link, request);
  }

  responded(link: Link, { api }: Request): void {
    const pulse = link.incarnation && this.pulses.get(link.incarnation);
    if (!pulse) return;
    this.heard(pulse, link, api);
    pulse.unanswered.delete(link);
  }

  closed(link: Link): void {
    const pulse = link.incarnation && this.pulses.get(link.incarnation);
    pulse?.unanswered.delete(link);
    if (link.incarnation && pulse?.links.delete(link) && pulse.links.size === 0) this.pulses.delete(link.incarnation);
  }

  private heard(pulse: Pulse, link: Link, api: ApiName): void {
    this.read();
    pulse.heardAt = this.lastReadAt;
    if (api === 'Fetch' || api === 'ShareFetch') pulse.fetch = { link, at: pulse.heardAt };
  }

  private isAnySilentAt(now: number): boolean {
    for (const { coordinator, unanswered, heardAt, fetch } of this.pulses.values()) {
      if (coordinator?.owner.presence !== 'connected' || unanswered.size > 0) continue;
      const isFetching = fetch?.link.isOpen && heardAt - fetch.at < FETCH_GAP_MS;
      const silentMs = now - heardAt;
      // In the end it has simply stopped.
      if (silentMs > SILENCE_MS[isFetching ? 'fetching' : 'member'] && silentMs < LONGEST_HOLD_MS) return true;
    }
    return false;
  }
}

function isGoodbye({ api, body }: Request): boolean {
  return api === 'LeaveGroup' || ('memberEpoch' in body && body.memberEpoch < 0);
}
