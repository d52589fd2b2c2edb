import { EventEmitter } from 'node:events';

const OWN_EVENTS = /^(SIG[A-Z\d]+|exit|beforeExit|uncaughtException|unhandledRejection)$/;

/** Whether an event of `process` is about the simulated process rather than the real one. */
export function isOwnEvent(event: unknown): event is string {
  return typeof event === 'string' && OWN_EVENTS.test(event);
}

export interface SignalHost {
  killed(signal: string): void;
  threw(error: unknown): void;
  /** Runs the process's code once the current task is over. */
  soon(task: () => void): void;
}

/** A simulated process's own `process.on('SIGTERM')` and its like, which must never reach the test runner. */
export class ProcessSignals {
  readonly listeners = new EventEmitter();
  private readonly controller = new AbortController();
  private isWatched = false;

  constructor(private readonly host: SignalHost) {}

  /** An app that takes it is expected to end by itself when it aborts. */
  get abortSignal(): AbortSignal {
    this.isWatched = true;
    return this.controller.signal;
  }

  raise(signal: string): void {
    this.host.soon(() => {
      const aborts = signal === 'SIGTERM' && this.isWatched && !this.controller.signal.aborted;
      if (aborts) this.controller.abort();
      const wasHandled = signal !== 'SIGKILL' && this.listeners.emit(signal, signal);
      if (!aborts && !wasHandled) this.host.killed(signal);
    });
  }

  /** As in Node, an error that no listener takes ends the process. */
  uncaught(event: 'uncaughtException' | 'unhandledRejection', error: unknown, detail?: unknown): void {
    try {
      if (this.listeners.emit(event, error, detail) || this.listeners.emit('uncaughtException', error, event)) return;
      this.host.threw(error);
    } catch (errorInListener) {
      this.host.threw(errorInListener);
    }
  }
}
