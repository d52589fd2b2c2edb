import { EventEmitter } from 'node:events';
import { constants } from 'node:os';

/** Without a listener, these do not end a process. */
const IGNORED_SIGNALS = /^SIG(CHLD|CONT|PIPE|URG|USR1|WINCH)$/;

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

  get handlesSigterm(): boolean {
    return this.isWatched || this.listeners.listenerCount('SIGTERM') > 0;
  }

  /** Listeners get `process` for `this`, as in Node. */
  emit(event: string | symbol, ...args: unknown[]): boolean {
    const listeners = this.listeners.rawListeners(event);
    if (event === 'error' && listeners.length === 0) throw args[0];
    for (const listener of listeners) listener.apply(process, args);
    return listeners.length > 0;
  }

  raise(signal: string): void {
    this.host.soon(() => {
      const aborts = signal === 'SIGTERM' && this.isWatched && !this.controller.signal.aborted;
      if (aborts) this.controller.abort();
      const number = constants.signals[signal as NodeJS.Signals];
      const wasHandled = signal !== 'SIGKILL' && this.emit(signal, signal, number);
      if (!aborts && !wasHandled && !IGNORED_SIGNALS.test(signal)) this.host.killed(signal);
    });
  }

  /** As in Node, an error that no listener takes ends the process. */
  uncaught(event: 'uncaughtException' | 'unhandledRejection', error: unknown, promise?: unknown): void {
    if (error instanceof ProcessExited) return;
    try {
      if (event === 'unhandledRejection' && this.emit(event, error, promise)) return;
      this.emit('uncaughtExceptionMonitor', error, event);
      if (!this.emit('uncaughtException', error, event)) this.host.threw(error);
    } catch (errorInListener) {
      this.host.threw(errorInListener);
    }
  }
}

/** Unwinds the stack of a process that has exited, since `process.exit` must not return. */
export class ProcessExited extends Error {}
