import type { Owner } from '../../base/clock.js';
import type { Link } from '../../history/traffic.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';
import type { Victim } from '../rules/fault-host.js';
import { isSameVictim, type Occasion } from '../rules/verbs.js';
import type { FetchSessions } from './parts/fetch-sessions.js';
import type { Part } from './parts/parts.js';
import { describeExchange, type Exchange } from './request-match.js';
import type { Passage } from './stage.js';

export type Phase = 'request' | 'response';

/** A request before the broker has applied it, or after. */
export class Transit implements Exchange, Occasion {
  private knownParts: readonly Part[] | undefined;

  constructor(
    private readonly sessions: FetchSessions,
    readonly phase: Phase,
    readonly link: Link,
    readonly request: Request,
    readonly passage: Passage,
    readonly response?: Response,
  ) {}

  get owner(): Owner {
    return this.link.owner;
  }

  get actor(): Victim | undefined {
    return this.link.process === undefined ? undefined : { process: this.link.process };
  }

  get description(): string {
    return describeExchange(this);
  }

  parts(): readonly Part[] {
    this.knownParts ??= this.sessions.partsOf(this.link, this.request);
    return this.knownParts;
  }

  proceed(): void {
    if (this.phase === 'response') this.passage.respond(this.response);
    else this.passage.forward(this.request, (response) => this.passage.respond(response));
  }

  /** A response still arrives if both of its ends are alive. A request is never applied. */
  afterCrash(victim: Victim): void {
    const isBystander = !isSameVictim(victim, this.actor) && !isSameVictim(victim, { broker: this.link.broker });
    if (this.phase === 'response' && isBystander) this.proceed();
    else this.passage.disconnect(`a crash at ${this.request.api}`);
  }
}
