import { wasCompiled } from '../../sim/loader/compile/source-maps.js';
import type { Caller } from '../../sim/net/call-tap.js';
import { isMockReplying } from '../../sim/net/nock-call.js';
import { LIBRARY, nearestCaller } from '../../sim/node/call-sites.js';
import { processContext } from '../../sim/node/process-context.js';
import { ProcessExited } from '../../sim/node/process-signals.js';
import type { Operation } from '../operation.js';
import type { Pipeline } from '../pipeline.js';
import { PointOperation } from '../points/operation.js';

/** An app that catches and calls again at once would never stop, so after this many a dead app's call just returns. */
const MOST_THROWS = 1000;

/** The name of one that stands in for no real method. */
const PLAIN_MOCK = /^(vi\.fn\(\)|spy)$/;

type Implementation = (this: unknown, ...args: unknown[]) => unknown;

interface Mock {
  getMockName(): string;
  getMockImplementation(): Implementation | undefined;
  mockImplementationOnce(implementation: Implementation): unknown;
}

export interface SpyHost {
  readonly pipeline: Pick<Pipeline, 'run'>;
  /** Whether it is a process of this cluster. */
  owns(caller: Caller): boolean;
  act(task: () => void): void;
}

/** A process's call of a spy. It is synchronous, so a process can die there but not wait. */
class SpyOperation extends PointOperation<{ readonly name: string }> {
  readonly protocol = 'spy';
  readonly label = 'the call of the sink spy';
  readonly description = this.label;
  override readonly isCall = true;
  readonly isFragile = true;

  override madeProgress(): boolean {
    return true;
  }
}

/** Makes points of the calls of spies that are a matcher's sink. */
export class SpyPoints {
  private readonly undo = new Map<object, () => void>();
  private readonly throws = new WeakMap<Caller, number>();

  constructor(private readonly host: SpyHost) {}

  /** Takes a spy of sinon, Vitest or Jest. Those of node:test let nothing in between. */
  watch(spy: object): void {
    const { mock } = spy as { mock?: { calls: unknown[] } };
    if ('isSinonProxy' in spy) this.wrap(spy, 'invoke', (caller) => this.unwind(caller));
    // A mock notes a call there before it runs its implementation.
    else if (mock && '_isMockFunction' in spy)
      this.wrap(mock.calls, 'push', (caller) => this.unwindAfterImplementation(spy as object as Mock, caller));
  }

  close(): void {
    for (const undo of this.undo.values()) undo();
  }

  private wrap(owner: object, method: string, diedAfter: (caller: Caller) => unknown): void {
    if (this.undo.has(owner)) return;
    const [own, original] = [Object.getOwnPropertyDescriptor(owner, method), Reflect.get(owner, method)];
    const value = (...args: unknown[]) => this.pass(() => Reflect.apply(original, owner, args), diedAfter);
    Object.defineProperty(owner, method, { value, configurable: true, writable: true });
    this.undo.set(owner, () =>
      own ? Object.defineProperty(owner, method, own) : Reflect.deleteProperty(owner, method),
    );
  }

  private pass(call: () => unknown, diedAfter: (caller: Caller) => unknown): unknown {
    const caller = processContext();
    if (!caller || !this.host.owns(caller) || isMockReplying(caller)) return call();
    // A fake of the test's that calls it stands for a server, whose step a crash must not cut in two.
    const isInFake = caller.state.launch.file !== undefined && !wasCompiled(nearestCaller(LIBRARY));
    let applied: ((answer: undefined) => void) | undefined;
    const operation = new SpyOperation({ name: 'spy.call' }, { process: caller.name }, caller);
    const forward = (_operation: Operation<never>, then: typeof applied) => {
      applied = then;
    };
    const channel = { forward, respond() {}, disconnect() {} };
    if (caller.isAlive) this.host.act(() => this.host.pipeline.run<Operation<never>, never>(operation, channel));
    if (!caller.isAlive) return this.unwind(caller);
    const result = call();
    this.host.act(() => applied?.(undefined));
    return caller.isAlive || isInFake ? result : diedAfter(caller);
  }

  /** What the mock does is part of the call. Where that is out of reach, the app's code runs on, as it does after an await. */
  private unwindAfterImplementation(mock: Mock, caller: Caller): void {
    const implementation = mock.getMockImplementation();
    if (!implementation && !PLAIN_MOCK.test(mock.getMockName())) return;
    const unwind = () => this.unwind(caller);
    mock.mockImplementationOnce(function (this: unknown, ...args) {
      const result = implementation?.apply(this, args);
      return processContext() === caller ? unwind() : result;
    });
  }

  private unwind(caller: Caller): Promise<never> {
    const throws = (this.throws.get(caller) ?? 0) + 1;
    this.throws.set(caller, throws);
    if (throws > MOST_THROWS) return new Promise(() => {});
    throw new ProcessExited(`${caller.name} has crashed`);
  }
}
