import type { WaitOptions } from '../waits/wait-options.js';
import type { ClientOptions, ClientSettings } from './client-settings.js';

export interface AppContext {
  /** For the client's bootstrap setting. They are this process's own, so that its connections die with it. */
  brokers: string[];
  /** As the cluster's own, with this process's addresses. Without options, for the `client` that `run` was given. */
  clientSettings(options?: ClientOptions): ClientSettings;
  /** Aborted by `stop()`, never by a crash. */
  signal: AbortSignal;
}

/** Starts an app. It is called afresh on each restart, so create clients inside it. */
export type App<T> = (context: AppContext) => T | Promise<T>;

export interface SpawnOptions {
  /** What rules, timelines and errors call it. By default `app` or the command's name, then `app-2` and so on. */
  name?: string;
  /** Added to what the process sees in `process.env`. */
  env?: Record<string, string>;
  /** The listener and the user that `brokers`, `clientSettings()` and the environment are for. */
  client?: ClientOptions;
  /** Its working directory. The test's by default. */
  cwd?: string;
}

export interface RunOptions extends SpawnOptions {
  /** What it finds in `process.argv`, after the file. */
  args?: string[];
}

export interface Process<T = unknown> {
  readonly name: string;
  /** As SIGKILL: no goodbye, no commit, no `finally`, and `signal` does not fire. */
  crash(): Promise<void>;
  /** As SIGTERM: aborts `signal`, and waits for the exit. An app that listens for neither ends at once. */
  stop(): Promise<void>;
  /** Starts the app again, after `stop()` if it is still running. */
  restart(): Promise<void>;
  /** As SIGSTOP: its connections stay open, and it does nothing until `resume()`. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Calls its HTTP server, once that listens, and lets time move until the answer is whole. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** What the app's function returned, in this incarnation. Of a spawned process: its stdout, once it has exited with 0. */
  result(options?: WaitOptions): Promise<T>;
  /** Its exit code, once nothing keeps it alive. `null` after a crash or a signal. */
  exited(options?: WaitOptions): Promise<number | null>;
}
