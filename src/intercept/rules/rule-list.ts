import type { ArmedRule } from './armed-rule.js';

/** The rules that wait in one place, oldest first. */
export class RuleList<O> {
  private armed: ArmedRule<O>[] = [];

  get isEmpty(): boolean {
    return this.armed.length === 0;
  }

  add(rule: ArmedRule<O>): void {
    this.armed.push(rule);
  }

  /** Fires the first rule that is due, if any. Every rule that matches counts the occasion towards its `skip`. */
  intercept(occasion: O): boolean {
    this.armed = this.armed.filter((rule) => rule.isArmed);
    let due: ArmedRule<O> | undefined;
    for (const rule of this.armed) {
      if (rule.consider(occasion, due !== undefined)) due = rule;
    }
    due?.fire(occasion);
    return due !== undefined;
  }
}
