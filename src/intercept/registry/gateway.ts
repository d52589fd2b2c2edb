import { type Answer, errorAnswer, type Routed, route } from '../../registry/rest/router.js';
import type { Store } from '../../registry/store/store.js';
import { RuleList } from '../rules/rule-list.js';
import { isSameVictim } from '../rules/verbs.js';
import type { Exchange } from './exchange.js';
import type { RegistryHost } from './host.js';
import type { Transit } from './rules.js';
import type { RegistryRequest } from './types.js';

/** The one way of every client's request: rules, the store, rules again, history. */
export class Gateway {
  readonly requestRules = new RuleList<Transit>();
  readonly responseRules = new RuleList<Transit>();

  constructor(
    private readonly host: RegistryHost,
    private readonly store: Store,
  ) {}

  readonly serve = (exchange: Exchange): void => {
    this.host.act(() => {
      let routed: Routed;
      try {
        routed = route(this.store, exchange.request);
      } catch (error) {
        return this.respond(exchange, errorAnswer(error));
      }
      const seen = { ...routed.seen, ...(exchange.sender && { process: exchange.sender.name }) };
      this.pass(this.requestRules, exchange, seen, () => {
        const answer = routed.apply();
        this.pass(this.responseRules, exchange, seen, () => this.respond(exchange, answer));
      });
    });
  };

  private pass(rules: RuleList<Transit>, exchange: Exchange, seen: RegistryRequest, proceed: () => void): void {
    const actor = seen.process === undefined ? undefined : { process: seen.process };
    const transit: Transit = {
      seen,
      actor,
      proceed,
      owner: exchange.owner,
      description: `${seen.method} ${seen.path}${actor ? ` from ${actor.process}` : ''}`,
      subjects: () =>
        seen.subject === undefined
          ? this.store.catalog.all(true).flatMap(({ id, subject }) => (id === seen.id ? [subject] : []))
          : [seen.subject],
      fail: (error) => this.respond(exchange, errorAnswer(error)),
      disconnect: () => exchange.disconnect(),
      afterCrash: (victim) => (isSameVictim(victim, actor) ? exchange.disconnect() : proceed()),
    };
    if (!rules.intercept(transit)) proceed();
  }

  private respond(exchange: Exchange, answer: Answer): void {
    const { sender, request } = exchange;
    this.host.faults.history.record({
      type: 'registry',
      ...(sender && { process: sender.name }),
      method: request.method,
      path: request.path,
      status: answer.status,
      ...(answer.errorCode !== undefined && { errorCode: answer.errorCode }),
    });
    exchange.respond(answer);
  }
}
