import type { Interception } from '../operation.js';
import type { Interceptor } from '../pipeline.js';
import { ArmedRule, type Trigger, type Verb } from './armed-rule.js';
import type { RuleHost } from './host.js';

type AnyRule = Pick<ArmedRule<Interception>, 'consider' | 'isArmed' | 'isHolding' | 'isOver' | 'complaint'>;

/** Gives a trigger its verb, which makes a rule. */
export type Arm<At extends Interception, Seen> = (verb: () => Verb<At>) => ArmedRule<At, Seen>;

/** A test's rules, for every protocol. */
export class RuleSet {
  /** Two, so that the answer to the rest of a request that one rule has failed still meets the rules on answers. */
  readonly interceptors: readonly Interceptor[] = [
    { before: (at) => this.intercept('before', at) },
    { after: (at) => this.intercept('after', at) },
  ];
  /** Oldest first. */
  private readonly armed: Record<'before' | 'after', AnyRule[]> = { before: [], after: [] };
  private rules: AnyRule[] = [];
  private readonly withoutVerb = new Set<{ readonly text: string }>();

  constructor(readonly host: RuleHost) {}

  on<At extends Interception, Seen>(trigger: Trigger<At, Seen>): Arm<At, Seen> {
    this.withoutVerb.add(trigger);
    return (verb) => {
      // A verb that is refused has told the user already.
      this.withoutVerb.delete(trigger);
      const rule = new ArmedRule(this.host, trigger, verb());
      this.armed[trigger.phase].push(rule);
      this.rules = [...this.rules.filter(({ isOver }) => !isOver), rule];
      return rule;
    };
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

  /** Fires the first rule that is due. Every rule that matches counts the operation towards its `skip`. */
  private intercept(phase: 'before' | 'after', at: Interception): void {
    let fire: (() => void) | undefined;
    if (this.armed[phase].length > 0) this.armed[phase] = this.armed[phase].filter((rule) => rule.isArmed);
    for (const rule of this.armed[phase]) fire = rule.consider(at, fire !== undefined) ?? fire;
    if (fire) fire();
    else at.proceed();
  }
}
