import type { Owner } from '../../base/clock.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { Step, Steps } from '../../base/steps.js';
import type { Link } from '../../history/traffic.js';
import type { Request } from '../../kafka/protocol/apis.js';
import { FetchSessions } from '../kafka/parts/fetch-sessions.js';
import { Silences } from '../kafka/silences.js';
import type { Passage, Stage } from '../kafka/stage.js';
import { type Phase, Transit } from '../kafka/transit.js';
import { disconnect, drop, fail, transitDetainee } from '../kafka/transit-verbs.js';
import { ArmedRule, type Detainee, type Trigger, type Verb } from './armed-rule.js';
import type { FaultHost, PointVisit, Victim } from './fault-host.js';
import { RuleList } from './rule-list.js';
import { pointTrigger, requestTrigger, type Stop, stepTrigger } from './triggers.js';
import type { ApiSelector, Fault, Interruption, Match, PointMatch, SeenPoint, StepMatch, StepName } from './types.js';
import { crash, delay, hold, isSameVictim } from './verbs.js';

/** Applies a test's rules to requests, responses, crash points and the cluster's steps. */
export class FaultStage implements Stage, Steps {
  private readonly transits = { request: new RuleList<Transit>(), response: new RuleList<Transit>() };
  private readonly points = new RuleList<Stop<SeenPoint>>();
  private readonly steps = new RuleList<Stop<Step>>();
  private rules: Pick<ArmedRule<never>, 'isHolding' | 'isOver' | 'complaint'>[] = [];
  private readonly withoutVerb = new Set<{ readonly text: string }>();
  private readonly sessions = new FetchSessions((id) => this.host.history.topicName(id));
  private readonly silences: Silences;

  constructor(private readonly host: FaultHost) {
    this.silences = new Silences(host.clock);
  }

  onRequest<A extends ApiSelector>(api: A, match: Match<A> = {}): Fault<A> {
    return this.fault('request', api, match) as Fault<A>;
  }

  onResponse<A extends ApiSelector>(api: A, match: Match<A> = {}): Fault<A> {
    return this.fault('response', api, match) as Fault<A>;
  }

  onPoint(name: string, match: PointMatch = {}): Interruption<SeenPoint> {
    return this.interruption(this.points, pointTrigger(this.host, name, match));
  }

  onStep(step: StepName, match: StepMatch = {}): Interruption<Step> {
    return this.interruption(this.steps, stepTrigger(this.host, step, match));
  }

  handle(link: Link, request: Request, passage: Passage): void {
    if (this.silences.has(link)) {
      this.silences.swallow(link, request, passage);
      return;
    }
    this.sessions.note(link, request);
    // Whenever and in whatever form the request reaches the broker, its response meets the rules of that moment.
    const onward: Passage = {
      forward: (forwarded, applied) =>
        passage.forward(forwarded, (response) => {
          const rules = this.transits.response;
          if (rules.isEmpty) return applied(response);
          const back = { ...onward, respond: applied };
          if (!rules.intercept(new Transit(this.sessions, 'response', link, forwarded, back, response))) {
            applied(response);
          }
        }),
      respond: (response) => passage.respond(response),
      disconnect: (reason) => passage.disconnect(reason),
    };
    const transit = new Transit(this.sessions, 'request', link, request, onward);
    if (this.transits.request.isEmpty || !this.transits.request.intercept(transit)) transit.proceed();
  }

  /** Calls `proceed` before it returns, unless a rule applies, and never once it has crashed that process. */
  point({ name, process, owner }: PointVisit, proceed: () => void): void {
    const stop = () => stopAt({ name, process }, { process }, `${process} at ${name}`, proceed, owner);
    if (this.points.isEmpty || !this.points.intercept(stop())) proceed();
  }

  pass(step: Step, proceed: () => void): void {
    const stop = () => stopAt(step, { broker: step.broker }, `${step.name} on broker ${step.broker}`, proceed);
    if (this.steps.isEmpty || !this.steps.intercept(stop())) proceed();
  }

  isHolding(): boolean {
    return this.rules.some((rule) => rule.isHolding);
  }

  /** One text for each rule that never fired and was not removed. */
  complaints(): string[] {
    return [
      ...this.rules.flatMap((rule) => rule.complaint() ?? []),
      ...[...this.withoutVerb].map(({ text }) => `${text} does nothing until it is given a verb, such as .crash()`),
    ];
  }

  private fault(phase: Phase, api: ApiSelector, match: unknown): Fault {
    const { host } = this;
    const trigger = requestTrigger(host, phase, api, match);
    const arm = this.armer(this.transits[phase], trigger);
    const detainee = (transit: Transit) => transitDetainee(host, transit, trigger.criteria);
    return {
      fail: (error) => arm(() => fail(host, api, trigger.criteria, error)),
      drop: () => arm(() => drop(this.silences)),
      disconnect: () => arm(disconnect),
      delay: (by) => arm(() => delay(host, by, detainee)),
      hold: () => arm(() => hold(detainee)),
      crash: (victim) => arm(() => crash(host, victim)),
    };
  }

  private interruption<Seen>(list: RuleList<Stop<Seen>>, trigger: Trigger<Stop<Seen>, Seen>): Interruption<Seen> {
    const arm = this.armer(list, trigger);
    return {
      delay: (by) => arm(() => delay(this.host, by, stopDetainee)),
      hold: () => arm(() => hold(stopDetainee)),
      crash: (victim) => arm(() => crash(this.host, victim)),
    };
  }

  /** Returns what gives `trigger` its verb, and so adds a rule to `list`. */
  armer<O, Seen>(list: RuleList<O>, trigger: Trigger<O, Seen>): (verb: () => Verb<O>) => ArmedRule<O, Seen> {
    this.withoutVerb.add(trigger);
    return (verb) => {
      // A verb that is refused has told the user already.
      this.withoutVerb.delete(trigger);
      const rule = new ArmedRule(this.host, trigger, verb());
      list.add(rule);
      this.rules = [...this.rules.filter(({ isOver }) => !isOver), rule];
      return rule;
    };
  }
}

function stopAt<Seen>(seen: Seen, actor: Victim, description: string, proceed: () => void, owner?: Owner): Stop<Seen> {
  const afterCrash = (victim: Victim) => {
    if (!isSameVictim(victim, actor)) proceed();
  };
  return { seen, actor, description, owner, proceed, afterCrash };
}

function stopDetainee({ proceed, description, owner }: Stop<unknown>): Detainee {
  return {
    proceed,
    matters: () => owner?.presence !== 'gone',
    prepareFailure() {
      throw new InvalidOptionError(
        'fail',
        `only a request or a response can carry an error, and this is ${description}`,
      );
    },
  };
}
