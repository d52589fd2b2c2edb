import { inspect } from 'node:util';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';
import { Hold } from '../effects.js';
import { type Failure, type Interception, processOf } from '../operation.js';
import type { RuleHost } from './host.js';
import type { Criteria } from './match.js';
import { NearMisses } from './near-misses.js';
import type { Rule } from './types.js';

/** A request may hold a megabyte of records, so where the history has a limit a rule keeps only its first few. */
const KEPT_REQUESTS = 100;

/** Which operations a rule waits for, and in which phase. */
export interface Trigger<At extends Interception, Seen> {
  /** As it was written, such as `onRequest('Produce')`. */
  readonly text: string;
  readonly phase: 'before' | 'after';
  readonly criteria: Criteria;
  /** Whether it is the right API, point or step, and so worth listing if it fails to match. */
  concerns(at: Interception): at is At;
  /** Why it does not match. */
  difference(at: At): string | undefined;
  /** What `requests` shows of it. */
  seen(at: At): Seen;
  /** What to tell the user when nothing came close. */
  absence(): string;
}

export interface Verb<At> {
  /** As it was written, such as `crash()`. */
  readonly text: string;
  /** Set where `act` calls `hold`, which keeps the operation until the rule releases it. */
  readonly holds?: true;
  /** Why it cannot act on an operation that matches. */
  obstacle?(at: At): string | undefined;
  act(at: At, hold: () => Hold): void;
}

export class ArmedRule<At extends Interception, Seen = unknown> implements Rule<Seen> {
  readonly requests: Seen[] = [];
  readonly #host: RuleHost;
  readonly #trigger: Trigger<At, Seen>;
  readonly #verb: Verb<At>;
  readonly #text: string;
  readonly #nearMisses = new NearMisses();
  readonly #holds = new Set<Hold>();
  #matches = 0;
  #hits = 0;
  #disarmed = false;

  constructor(host: RuleHost, trigger: Trigger<At, Seen>, verb: Verb<At>) {
    this.#host = host;
    this.#trigger = trigger;
    this.#verb = verb;
    this.#text = `${trigger.text}.${verb.text}`;
  }

  get hits(): number {
    return this.#hits;
  }

  get isArmed(): boolean {
    return !this.#disarmed && this.hits < (this.#trigger.criteria.times ?? 1);
  }

  /** Whether it can have no further effect. */
  get isOver(): boolean {
    return !this.isArmed && this.#holds.size === 0;
  }

  get isHolding(): boolean {
    for (const hold of this.#holds) if (hold.isBlocking) return true;
    return false;
  }

  /** Counts the operation if it matches, and returns what fires the rule if it is due. `taken`: an earlier rule is. */
  consider(at: Interception, taken: boolean): (() => void) | undefined {
    if (!this.#trigger.concerns(at)) return undefined;
    const why = this.#difference(at) ?? this.#passOver(taken);
    if (why === undefined) return () => this.#fire(at);
    if (this.hits === 0) this.#nearMisses.add(at.operation.description, why);
    return undefined;
  }

  complaint(): string | undefined {
    return this.hits > 0 || this.#disarmed ? undefined : `${this.#text} never fired. ${this.#evidence()}`;
  }

  async reached(options?: WaitOptions): Promise<void> {
    if (this.#disarmed && this.hits === 0) throw new KafkaDoubleError(`${this.#text} was removed before it fired`);
    const description = () => `${this.#text} to fire. ${this.#evidence()}`;
    await this.#host.until(() => this.hits > 0, description, options);
  }

  async release(options: { fail?: Failure['error'] } = {}): Promise<void> {
    if (typeof options !== 'object' || options === null || Object.keys(options).some((key) => key !== 'fail')) {
      throw new InvalidOptionError(
        'release',
        `expected nothing or { fail: an error's name }, but got ${inspect(options)}`,
      );
    }
    if (!this.#verb.holds) throw new KafkaDoubleError(`${this.#text} cannot be released: only hold() and delay() can`);
    const { fail } = options;
    if (this.hits === 0) throw new KafkaDoubleError(`${this.#text} holds nothing yet. Await its reached() first`);
    if (fail !== undefined && this.#holds.size === 0) {
      throw new KafkaDoubleError(`${this.#text} holds nothing any more, so there is nothing to fail`);
    }
    const failure = fail === undefined ? undefined : { error: fail, scope: this.#trigger.criteria };
    if (failure) for (const { at } of this.#holds) at.operation.checkFailure(failure);
    await this.#releaseAll(failure);
  }

  remove(): void {
    this.#disarmed = true;
    if (this.#holds.size > 0) this.#releaseAll().catch((error) => this.#host.fail(error));
  }

  #fire(at: At): void {
    this.#hits++;
    if (this.#hits <= KEPT_REQUESTS || !this.#host.history.isLimited) this.requests.push(this.#trigger.seen(at));
    const process = processOf(at.operation);
    this.#host.history.record({ type: 'fault', rule: this.#text, ...(process !== undefined && { process }) });
    this.#verb.act(at, () => {
      const hold = new Hold(at, (released) => this.#holds.delete(released));
      this.#holds.add(hold);
      return hold;
    });
  }

  async #releaseAll(failure?: Failure): Promise<void> {
    const holds = [...this.#holds];
    this.#disarmed = true;
    this.#host.act(() => {
      for (const hold of holds) hold.release(failure);
    });
    await this.#host.settle();
  }

  #difference(at: At): string | undefined {
    try {
      return this.#trigger.difference(at) ?? this.#verb.obstacle?.(at);
    } catch (cause) {
      this.#disarmed = true;
      const problem = cause instanceof Error ? cause.message : inspect(cause);
      const what = at.operation.description;
      this.#host.fail(new KafkaDoubleError(`${this.#text} could not judge ${what}: ${problem}`, { cause }));
      return 'where threw';
    }
  }

  #passOver(taken: boolean): string | undefined {
    const { skip = 0 } = this.#trigger.criteria;
    if (++this.#matches <= skip) return `it matched, but skip is ${skip}`;
    return taken ? 'it matched, but an earlier rule took it' : undefined;
  }

  #evidence(): string {
    const lines = this.#nearMisses.lines();
    return lines.length === 0 ? this.#trigger.absence() : ['These came close:', ...lines].join('\n');
  }
}
