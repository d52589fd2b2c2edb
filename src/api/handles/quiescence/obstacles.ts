import type { Happening } from '../../../base/events/events.js';
import { errorCodesIn } from '../../../history/parts.js';
import type { Link, TrafficObserver } from '../../../history/traffic.js';
import type { Request, Response } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';

const DENIALS: readonly number[] = Object.entries(Errors).flatMap(([name, code]) =>
  name.endsWith('_AUTHORIZATION_FAILED') ? [code] : [],
);

/** What the test itself has put in the way of its clients. An app that these keep back has done what it can. */
export class Obstacles implements TrafficObserver {
  /** Grows whenever a rule of the test fires. */
  ruleHits = 0;
  private readonly unhealthy = new Set<number | 'controller'>();
  /** The processes that a rule has hit since their last start. `undefined` stands for clients outside any. */
  private readonly hit = new Set<string | undefined>();

  get isClusterImpaired(): boolean {
    return this.unhealthy.size > 0;
  }

  wasHit(process: string | undefined): boolean {
    return this.hit.has(process);
  }

  /** A client that an ACL refuses is kept back by the test as well. */
  applied(link: Link, request: Request, response: Response | undefined): void {
    if (request.api === 'Fetch' || request.api === 'Heartbeat' || this.hit.has(link.process)) return;
    if (errorCodesIn(response).some((code) => DENIALS.includes(code))) this.hit.add(link.process);
  }

  note(happening: Happening): void {
    if (happening.type === 'machine') {
      const isMended = happening.change === 'restarted' || happening.change === 'healed';
      this.unhealthy[isMended ? 'delete' : 'add'](happening.machine);
    } else if (happening.type === 'process' && happening.change === 'started') this.hit.delete(happening.process);
    // What `explore` injects is what an app must get over.
    else if (happening.type === 'fault' && !happening.rule.startsWith('explore:')) {
      this.ruleHits++;
      this.hit.add(happening.process);
    }
  }
}
