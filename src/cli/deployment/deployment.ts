import { printable } from '../../history/words.js';
import { UsageError } from '../usage-error.js';

/** One setting, from a line of a file or from a variable. */
export interface Property {
  readonly key: string;
  readonly value: string;
  /** The file's path, or `ENVIRONMENT`. */
  readonly source: string;
  /** Such as `line 3`, or the variable's name. */
  readonly place: string;
}

export const ENVIRONMENT = 'the environment';

/** A broker's settings as it is deployed. Each reader takes those that it knows, and says why it ignores one. */
export class Deployment {
  private readonly left = new Map<string, Property>();
  private readonly all = new Map<string, Property>();
  /** By source, and then by reason. */
  private readonly ignored = new Map<string, Map<string, string[]>>();

  /** Of two with one key, the later wins. */
  constructor(properties: readonly Property[]) {
    for (const property of properties) this.set(property.key, property);
  }

  /** Those that nobody has taken yet. */
  get keys(): string[] {
    return [...this.left.keys()];
  }

  get hasVariables(): boolean {
    return [...this.all.values()].some(({ source }) => source === ENVIRONMENT);
  }

  /** Gives `key` the value of a property, which stays the place that errors name. */
  set(key: string, property: Property): void {
    const earlier = this.left.get(key);
    if (earlier && earlier.source === property.source && earlier.value !== property.value) {
      this.ignore(key, 'set again further down', `${key} on ${earlier.place}`);
    }
    this.all.set(key, property);
    // A compose file leaves a variable empty to say nothing.
    if (property.source === ENVIRONMENT && property.value === '') this.left.delete(key);
    else this.left.set(key, property);
  }

  propertyOf(key: string): Property | undefined {
    return this.all.get(key);
  }

  take(key: string): string | undefined {
    const value = this.left.get(key)?.value;
    this.left.delete(key);
    return value;
  }

  takeList(key: string): string[] | undefined {
    return this.take(key)
      ?.split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  /** `what` is the part of that setting which is ignored. */
  ignore(key: string, why: string, what?: string): void {
    const { source = ENVIRONMENT, place = key } = this.all.get(key) ?? {};
    const reasons = this.ignored.get(source) ?? new Map<string, string[]>();
    reasons.set(why, [...(reasons.get(why) ?? []), what ?? (source === ENVIRONMENT ? place : key)]);
    this.ignored.set(source, reasons);
    if (what === undefined) this.left.delete(key);
  }

  /** One for all. It shows no values, since some are secrets. */
  warning(): string | undefined {
    const lines = [...this.ignored].flatMap(([source, reasons]) => [
      `Ignored in ${source}:`,
      ...[...reasons].map(([why, what]) => printable(`  ${why}: ${what.join(', ')}`)),
    ]);
    return lines.join('\n') || undefined;
  }

  error(key: string, problem: string): UsageError {
    const { source = ENVIRONMENT, place = key } = this.all.get(key) ?? {};
    return new UsageError(`${source === ENVIRONMENT ? place : `${source}, ${place}`}: ${printable(problem)}`);
  }
}
