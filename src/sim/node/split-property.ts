import { compileFunction } from 'node:vm';
import { oncePer } from './host-realm.js';
import { type ProcessContext, processContext } from './process-context.js';

type Getter = () => unknown;

export interface SplitRule {
  /** What a process finds, unless it has assigned something. `outside` is what the test finds. */
  inside(process: ProcessContext, outside: Getter, getter: Getter): unknown;
  /** Where an assignment by a process goes, if not into a value of its own. */
  assign?(process: ProcessContext, value: unknown): void;
  /** What code outside finds, if not always what the test has put there. */
  outside?(value: unknown, getter: Getter): unknown;
  /** While the property holds this, it serves everyone and needs no accessor. */
  readonly standIn?: unknown;
  /** Whatever the test puts there serves everyone. */
  readonly isShared?: boolean;
}

/**
 * Keeps what the test and each process put in a property from the others, while a cluster lives. One that has a
 * stand-in becomes an accessor only once someone has replaced that, since spies and node:test's timers need a value.
 */
export class SplitProperty {
  private users = 0;
  private accessor: { get: Getter; set(value: unknown): void; original: PropertyDescriptor | undefined } | undefined;
  private assigned: WeakMap<object, unknown> | undefined;
  /** The test's value as last seen, while there is no accessor. */
  private plain: unknown;

  private constructor(
    private readonly owner: object,
    private readonly key: string,
    private readonly rule: SplitRule,
  ) {}

  /** The same one for every copy of this module. */
  static for(owner: object, key: string, rule: SplitRule): SplitProperty {
    return oncePer(owner, `split ${key}`, () => new SplitProperty(owner, key, rule));
  }

  /**
   * A quick test of whether none of these needs a review. It is asked thousands of times a run, and compiled since V8
   * reads a property far quicker by a literal name than by a variable one.
   */
  static areUntouched(splits: readonly SplitProperty[]): () => boolean {
    const names = splits.map((_, at) => `split${at}`);
    const tests = splits.map(({ key }, at) => `!split${at}.accessor && split${at}.owner.${key} === split${at}.plain`);
    return compileFunction(`return () => ${tests.join(' && ')}`, names)(...splits);
  }

  acquire(): void {
    if (this.users++ > 0) return;
    const { standIn, isShared } = this.rule;
    this.plain = standIn;
    if (standIn === undefined && !isShared) this.split();
    else this.review(undefined);
  }

  release(): void {
    if (--this.users > 0) return;
    this.assigned = undefined;
    const { owner, key, accessor } = this;
    this.accessor = undefined;
    // Whoever has redefined it since will put this accessor back, and it goes on working.
    if (!accessor || this.descriptor()?.get !== accessor.get) return;
    if (accessor.original) Object.defineProperty(owner, key, accessor.original);
    else Reflect.deleteProperty(owner, key);
  }

  /** Takes what has been put there since the last review for `author`'s. */
  review(author: object | undefined): void {
    const { owner, key, accessor, plain } = this;
    if (accessor ? this.descriptor()?.get === accessor.get : Reflect.get(owner, key) === plain) return;
    const found: unknown = Reflect.get(owner, key);
    if (author) {
      this.assign(author, found);
      this.define(accessor ? { get: accessor.get, set: accessor.set } : { value: plain, writable: true });
      if (!accessor) this.split();
    } else this.adopt(found);
  }

  /** The test has put this value there. */
  private adopt(value: unknown): void {
    const { standIn, isShared } = this.rule;
    this.accessor = undefined;
    if (!this.assigned && (isShared || (standIn !== undefined && value === standIn))) this.plain = value;
    else this.split();
  }

  private assign(process: object, value: unknown): void {
    this.assigned ??= new WeakMap();
    this.assigned.set(process, value);
  }

  private split(): void {
    const { owner, key, rule } = this;
    const original = this.descriptor();
    // Some of Node's getters open a stream, so they are asked no sooner than the test does.
    const outside: Getter = original
      ? () => (original.get ? original.get.call(owner) : original.value)
      : () => Reflect.get(Object.getPrototypeOf(owner), key, owner);
    const get = (): unknown => {
      const process = processContext();
      if (!process) return rule.outside ? rule.outside(outside(), get) : outside();
      return this.assigned?.has(process) ? this.assigned.get(process) : rule.inside(process, outside, get);
    };
    const set = (value: unknown) => {
      const process = processContext();
      if (process) return rule.assign ? rule.assign(process, value) : this.assign(process, value);
      // Each value gets an accessor of its own, so that putting an earlier descriptor back restores an earlier value.
      this.define({ value, writable: true });
      if (this.users > 0) this.adopt(value);
    };
    this.accessor = { get, set, original };
    this.define({ get, set });
  }

  private define(descriptor: PropertyDescriptor): void {
    const enumerable = this.descriptor()?.enumerable ?? false;
    Object.defineProperty(this.owner, this.key, { ...descriptor, enumerable, configurable: true });
  }

  private descriptor(): PropertyDescriptor | undefined {
    return Object.getOwnPropertyDescriptor(this.owner, this.key);
  }
}
