import { inspect } from 'node:util';
import type { Timer } from '../../base/clock.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';
import type { FaultHost } from './fault-host.js';
import type { Criteria } from './match.js';
import { NearMisses } from './near-misses.js';
import type { Rule } from './types.js';

/** A request may hold a megabyte of records, so where the history has a limit a rule keeps only its first few. */
const KEPT_REQUESTS = 100;

/** Something that a rule has stopped on its way. */
export interface Detainee {
  proceed(): void;
  /** Returns what fails it instead, or throws if it cannot carry the error. */
  prepareFailure(error: ErrorName): () => void;
  /** False once nobody can notice it going on. */
  matters(): boolean;
}

/** Where a rule waits for occasions of type `O`: a request, a visit to a point, a step. */
export interface Trigger<O, Seen> {
  /** As it was written, such as `onRequest('Produce')`. */
  readonly text: string;
  readonly criteria: Criteria;
  /** Whether it is the right API, point or step, and so worth listing if it fails to match. */
  concerns(occasion: O): boolean;
  difference(occasion: O): string | undefined;
  describe(occasion: O): string;
  seen(occasion: O): Seen;
  processOf(occasion: O): string | undefined;
  /** What to tell the user when nothing came close. */
  absence(): string;
}

export interface Verb<O> {
  /** As it was written, such as `crash()`. */
  readonly text: string;
  readonly detains?: true;
  /** Why it cannot act on an occasion that matches. */
  obstacle?(occasion: O): string | undefined;
  act(occasion: O, detain: (detainee: Detainee, timer?: (fire: () => void) => Timer) => void): void;
}

export class ArmedRule<O, Seen = unknown> implements Rule<Seen> {
  readonly requests: Seen[] = [];
  readonly #host: FaultHost;
  readonly #trigger: Trigger<O, Seen>;
  readonly #verb: Verb<O>;
  readonly #text: string;
  readonly #nearMisses = new NearMisses();
  /** Those without a timer are held, and the others delayed. */
  readonly #detained = new Map<Detainee, Timer | undefined>();
  #matches = 0;
  #hits = 0;
  #disarmed = false;

  constructor(host: FaultHost, trigger: Trigger<O, Seen>, verb: Verb<O>) {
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
    return !this.isArmed && this.#detained.size === 0;
  }

  get isHolding(): boolean {
    for (const [detainee, timer] of this.#detained) if (timer === undefined && detainee.matters()) return true;
    return false;
  }

  /** Counts the occasion if it matches, and tells whether to fire. `taken` means that an earlier rule will. */
  consider(occasion: O, taken: boolean): boolean {
    if (!this.#trigger.concerns(occasion)) return false;
    const why = this.#difference(occasion) ?? this.#passOver(taken);
    if (why !== undefined && this.hits === 0) this.#nearMisses.add(this.#trigger.describe(occasion), why);
    return why === undefined;
  }

  fire(occasion: O): void {
    this.#hits++;
    if (this.#hits <= KEPT_REQUESTS || !this.#host.history.isLimited) this.requests.push(this.#trigger.seen(occasion));
    const process = this.#trigger.processOf(occasion);
    this.#host.history.record({ type: 'fault', rule: this.#text, ...(process !== undefined && { process }) });
    this.#verb.act(occasion, (detainee, startTimer) => {
      const timer = startTimer?.(() => this.#letGo(detainee, detainee.proceed));
      this.#detained.set(detainee, timer);
    });
  }

  complaint(): string | undefined {
    return this.hits > 0 || this.#disarmed ? undefined : `${this.#text} never fired. ${this.#evidence()}`;
  }

  async reached(options?: WaitOptions): Promise<void> {
    if (this.#disarmed && this.hits === 0) throw new KafkaDoubleError(`${this.#text} was removed before it fired`);
    const description = () => `${this.#text} to fire. ${this.#evidence()}`;
    await this.#host.until(() => this.hits > 0, description, options);
  }

  async release(options: { fail?: ErrorName } = {}): Promise<void> {
    if (typeof options !== 'object' || options === null || Object.keys(options).some((key) => key !== 'fail')) {
      throw new InvalidOptionError(
        'release',
        `expected nothing or { fail: an error's name }, but got ${inspect(options)}`,
      );
    }
    if (!this.#verb.detains)
      throw new KafkaDoubleError(`${this.#text} cannot be released: only hold() and delay() can`);
    const { fail } = options;
    if (this.hits === 0) throw new KafkaDoubleError(`${this.#text} holds nothing yet. Await its reached() first`);
    if (fail !== undefined && this.#detained.size === 0) {
      throw new KafkaDoubleError(`${this.#text} holds nothing any more, so there is nothing to fail`);
    }
    await this.#disarm((detainee) => (fail === undefined ? detainee.proceed : detainee.prepareFailure(fail)));
  }

  remove(): void {
    this.#disarmed = true;
    if (this.#detained.size > 0) this.#disarm(({ proceed }) => proceed).catch((error) => this.#host.fail(error));
  }

  #disarm(fateOf: (detainee: Detainee) => () => void): Promise<void> {
    const fates = [...this.#detained.keys()].map((detainee) => [detainee, fateOf(detainee)] as const);
    this.#disarmed = true;
    return this.#host.act(() => {
      for (const [detainee, fate] of fates) this.#letGo(detainee, fate);
    });
  }

  #letGo(detainee: Detainee, fate: () => void): void {
    this.#detained.get(detainee)?.cancel();
    if (this.#detained.delete(detainee)) fate();
  }

  #difference(occasion: O): string | undefined {
    try {
      return this.#trigger.difference(occasion) ?? this.#verb.obstacle?.(occasion);
    } catch (cause) {
      this.#disarmed = true;
      const problem = cause instanceof Error ? cause.message : inspect(cause);
      const what = this.#trigger.describe(occasion);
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
