import { createHook } from 'node:async_hooks';

/** These are over before the event loop is asked whether it has work. */
const WITHIN_A_TURN = new Set(['PROMISE', 'TickObject', 'Microtask']);

/** Notices whether a process begins something that takes the event loop, and is called back for it. */
export class FurtherWork {
  wasDone = false;
  private readonly begun = new Set<number>();
  private readonly hook = createHook({
    init: (asyncId, type) => {
      if (!this.owner.isAlive()) this.stop();
      else if (!WITHIN_A_TURN.has(type) && this.owner.isRunning()) this.begun.add(asyncId);
    },
    before: (asyncId) => {
      this.wasDone ||= this.begun.has(asyncId);
      if (this.wasDone) this.stop();
    },
  }).enable();

  constructor(private readonly owner: { isAlive(): boolean; isRunning(): boolean }) {}

  stop(): void {
    this.hook.disable();
  }
}
