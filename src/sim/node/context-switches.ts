import { createHook } from 'node:async_hooks';
import { hostRealm } from './host-realm.js';

/** A simulated process, or `undefined` for the test. */
type Context = object | undefined;

const hostProcess = hostRealm.process;
const TEST = {};

/** Follows whose code is running, for what no wrapper can intercept: assignments, and `process.exitCode`. */
export class ContextSwitches {
  /** Each is told whose code ran last, before anyone else's does. */
  readonly observers = new Set<(previous: Context) => void>();
  private readonly interrupted: Context[] = [];
  private readonly exitCodes = new WeakMap<object, NodeJS.Process['exitCode']>();
  private running: Context;
  private ranLast: Context;
  private isFollowing = false;
  /** How many contexts are interrupted where only a loop of callbacks runs. */
  private loopDepth = 0;

  constructor(private readonly current: () => Context) {}

  within<T>(context: Context, task: () => T): T {
    this.follow();
    const { running } = this;
    const depth = this.interrupted.length;
    this.enter(context);
    try {
      return task();
    } finally {
      this.interrupted.length = depth;
      this.resume(running);
    }
  }

  /** For a loop that only fires callbacks, as the event loop does. One process's callbacks then make no switch. */
  looping(task: () => void): void {
    const { loopDepth } = this;
    this.loopDepth = this.interrupted.length;
    try {
      task();
    } finally {
      this.loopDepth = loopDepth;
      this.resume(this.running);
    }
  }

  private follow(): void {
    if (this.isFollowing) return;
    this.isFollowing = true;
    createHook({ before: () => this.enter(this.current()), after: () => this.leave() }).enable();
  }

  private enter(context: Context): void {
    this.interrupted.push(this.running);
    this.resume(context);
  }

  private leave(): void {
    const context = this.interrupted.pop();
    // Back in the event loop no code runs, and the next callback is mostly the same process's.
    if (this.interrupted.length <= this.loopDepth) this.swapExitCode(context);
    else this.resume(context);
  }

  private resume(context: Context): void {
    this.swapExitCode(context);
    const previous = this.ranLast;
    if (context === previous) return;
    this.ranLast = context;
    for (const observer of this.observers) observer(previous);
  }

  /** The property cannot be redefined, so it holds the code of whoever is running. */
  private swapExitCode(context: Context): void {
    if (context === this.running) return;
    const left = hostProcess.exitCode;
    const owner = this.running ?? TEST;
    if (left !== this.exitCodes.get(owner)) this.exitCodes.set(owner, left);
    const entered = this.exitCodes.get(context ?? TEST);
    if (entered !== left) hostProcess.exitCode = entered;
    this.running = context;
  }
}
