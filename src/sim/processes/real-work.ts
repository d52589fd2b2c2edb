import asyncHooks, { AsyncResource, createHook } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import { callSitesOf, filesOf } from '../node/caller.js';
import { outsideProcesses } from '../node/current-process.js';
import type { Hold, HoldKind, Release } from '../time/holds.js';
import { realTimers } from '../time/real-time.js';
import { type ProcessScope, privateField } from './process-scope.js';

const A_FILE = 'a file';
const REQUESTS: readonly [type: RegExp, name: string][] = [
  [/^(FSREQ|FILEHANDLECLOSEREQ)/, A_FILE],
  [/^(GET(ADDR|NAME)INFOREQWRAP|QUERYWRAP)/, 'a DNS lookup'],
];
const CRYPTO_JOB = /^(?!HTTP).*REQUEST$/;
/** The system would close these with the process. */
const HANDLES = /^(UDPWRAP|FSEVENTWRAP|STATWATCHER)$/;
/** They serve the test too, so what they began must finish even if the process that asked has died. */
const MODULE_LOADERS = /^node:internal\/modules\/|node_modules[\\/](vite|vitest|vite-node|@?jest[\w-]*)[\\/]/;
const { asyncWrapProviders: NODE_TYPES = {} } = asyncHooks as { asyncWrapProviders?: object };

/** Node's private fields of a request. Native code reads them only once the work is done. */
interface Request {
  oncomplete?: unknown;
  ondone?: unknown;
  promise?: Promise<unknown>;
}

type Hook = (...args: never[]) => unknown;

interface Job {
  readonly release: Release;
  /** Keeps its result from the app. */
  disown(): void;
}

/** What is under way, by async id, in all processes. */
const jobs = new Map<number, () => void>();
/** It is called before every promise's callback too, so it is on only while something is under way. */
const completions = createHook({ before: (asyncId) => jobs.get(asyncId)?.() });

const ignore = () => {};
const isOpenFile = (value: unknown): value is { getAsyncId: unknown; close(): Promise<void> } =>
  Object(value).constructor?.name === 'FileHandle';

/** What one process has asked of the thread pool or of an addon: files, gzip, pbkdf2. Each holds the clock. */
export class RealWork {
  /** Set while an addon loads. What it registers then lasts as long as the addon, and is no job. */
  isLoadingAddon = false;
  private readonly pending = new Map<number, Job>();
  private readonly immediates = new Set<{ _destroyed?: boolean }>();
  private releaseImmediates: Release | undefined;
  private readonly handles: WeakRef<object>[] = [];

  constructor(private readonly process: ProcessScope) {}

  /** To be called for each async resource that the process creates, by the `hook` that hears of it. */
  track(asyncId: number, type: string, resource: object, hook: Hook): void {
    if (type === 'Immediate') this.trackImmediate(resource);
    else if (type === 'ZLIB') this.trackWrites(asyncId, resource as { write(...args: unknown[]): unknown });
    else if (HANDLES.test(type)) this.handles.push(new WeakRef(resource));
    else if (type in NODE_TYPES) this.trackRequest(asyncId, type, resource, hook);
    else if (!(resource instanceof AsyncResource) && !this.isLoadingAddon && this.process.isAlive) {
      this.begin(asyncId, `a native addon (${type})`, 'uncertain', ignore);
    }
  }

  /** For work that shows only as a promise. Unless it is shared, a dead process never hears of its end. */
  follow<T>(name: string, promise: Promise<T>, isShared: boolean): Promise<T> {
    const release = this.process.hold(name, 'work');
    promise.then(release, release);
    if (isShared) return promise;
    return new Promise((resolve) => {
      const deliver = () => this.process.deliver(() => resolve(promise));
      promise.then(deliver, deliver);
    });
  }

  /** The process has died. Work in the thread pool cannot be taken back, but nobody hears how it went. */
  halt(): void {
    for (const immediate of this.immediates) realTimers.clearImmediate(immediate as NodeJS.Immediate);
    for (const job of this.pending.values()) job.disown();
    for (const handle of this.handles.splice(0)) close(handle.deref());
  }

  /** A file that a dead process was writing must be written before the next start reads it. */
  outlastsProcess(hold: Hold): boolean {
    return hold.name === A_FILE;
  }

  /** Stops following what is still under way, which may never end. */
  abandon(): void {
    for (const asyncId of [...this.pending.keys()]) this.finish(asyncId);
  }

  private trackRequest(asyncId: number, type: string, request: Request, hook: Hook): void {
    const isCrypto = CRYPTO_JOB.test(type);
    const name = isCrypto ? 'a crypto job' : REQUESTS.find(([pattern]) => pattern.test(type))?.[1];
    if (name === undefined) return;
    const callers = isCrypto ? [] : callSitesOf(hook, 12);
    const disown = () => {
      const caller = filesOf(callers).find((file) => !/^node:(internal\/(fs|async_hooks|util)|fs)/.test(file));
      if (!MODULE_LOADERS.test(caller ?? '')) this.disownRequest(request);
    };
    this.begin(asyncId, name, 'work', disown);
    // Its fields are set by the time that the running code returns.
    void Promise.resolve().then(() => {
      // The synchronous crypto functions make the same resource, and never call back.
      if (isCrypto && !request.ondone) this.finish(asyncId);
      else if (!this.process.isAlive) disown();
      else this.noteOpenFile(request.promise);
    });
  }

  private disownRequest(request: Request): void {
    if (request.oncomplete) request.oncomplete = ignore;
    if (request.ondone) request.ondone = ignore;
    if (!request.promise) return;
    request.promise = new Promise(ignore);
    this.noteOpenFile(request.promise);
  }

  private noteOpenFile(result: Promise<unknown> | undefined): void {
    result?.then((value) => {
      if (!isOpenFile(value)) return;
      if (this.process.isAlive) this.handles.push(new WeakRef(value));
      else close(value);
    }, ignore);
  }

  private trackImmediate(immediate: object): void {
    this.immediates.add(immediate);
    this.releaseImmediates?.();
    this.releaseImmediates = this.process.hold('an immediate', 'uncertain', () => {
      for (const each of this.immediates) if (each._destroyed) this.immediates.delete(each);
      if (this.immediates.size === 0) this.releaseImmediates?.();
      return this.immediates.size > 0;
    });
  }

  /** A zlib handle lives as long as its stream, and works only between a write and its callback. */
  private trackWrites(asyncId: number, handle: { write(...args: unknown[]): unknown }): void {
    const { write } = handle;
    const disown = () => Object.assign(privateField(handle, 'owner_symbol') ?? {}, { emit: ignore, destroyed: true });
    handle.write = (...args) => {
      this.begin(asyncId, 'zlib', 'work', disown);
      return write.apply(handle, args);
    };
  }

  private begin(asyncId: number, name: string, kind: HoldKind, disown: () => void): void {
    jobs.set(asyncId, () => this.finish(asyncId));
    completions.enable();
    this.pending.set(asyncId, { release: this.process.hold(name, kind), disown });
  }

  private finish(asyncId: number): void {
    jobs.delete(asyncId);
    if (jobs.size === 0) completions.disable();
    this.pending.get(asyncId)?.release();
    this.pending.delete(asyncId);
  }
}

function close(handle: object | undefined): void {
  if (!handle) return;
  if (isOpenFile(handle)) {
    outsideProcesses(() => handle.close().catch(ignore));
    return;
  }
  const owner = privateField(handle, 'owner_symbol') as EventEmitter | undefined;
  if (owner) owner.emit = () => true;
  (handle as { close(): void }).close();
}
