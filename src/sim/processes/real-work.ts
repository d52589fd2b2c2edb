import asyncHooks, { AsyncResource, createHook } from 'node:async_hooks';
import { realNow } from '../time/real-time.js';

/** Work that takes longer is taken to be waiting for the outside world, as a read of stdin does. */
const PATIENCE_MS = 3000;
/** A loop of immediates may be waiting for a timer, so after so many turns one gets to fire. */
const PATIENCE_TURNS = 100;

const ONE_SHOT = /^(FSREQ|FILEHANDLECLOSEREQ|GET(ADDR|NAME)INFOREQWRAP|QUERYWRAP)/;
const CRYPTO_JOB = /REQUEST$/;
const { asyncWrapProviders: NODE_TYPES = {} } = asyncHooks as { asyncWrapProviders?: object };

/** What is under way, by async id, in all processes. */
const underWay = new Map<number, RealWork>();

/** It is called before every promise's callback too, so it is on only while something is under way. */
const completions = createHook({ before: (asyncId) => underWay.get(asyncId)?.finish(asyncId) });

function forget(asyncId: number): void {
  underWay.delete(asyncId);
  if (underWay.size === 0) completions.disable();
}

/** What one process has asked of the thread pool or of an addon: files, gzip, pbkdf2. Time stands still for it. */
export class RealWork {
  private readonly pending = new Map<number, { type: string; since: number; isAsync(): boolean }>();
  private readonly immediates = new Set<{ _destroyed?: boolean }>();
  private turnsHeld = 0;
  /** Below every async id. */
  private lastOwnId = -1;

  constructor(private readonly wake: () => void) {}

  /** To be called for each async resource that the process creates. */
  track(asyncId: number, type: string, resource: object): void {
    if (type === 'Immediate') {
      this.immediates.add(resource);
      this.wake();
    } else if (type === 'ZLIB') this.trackWrites(asyncId, resource as { write(...args: unknown[]): unknown });
    else if (!(type in NODE_TYPES)) {
      if (!(resource instanceof AsyncResource)) this.begin(asyncId, type);
    } else if (ONE_SHOT.test(type)) this.begin(asyncId, type);
    // The synchronous crypto functions make the same resource, and never call back.
    else if (CRYPTO_JOB.test(type) && !type.startsWith('HTTP')) this.begin(asyncId, type, () => 'ondone' in resource);
  }

  /** For work that the cluster does on the process's behalf, which is sure to end, however late. Returns the function that ends it. */
  beginOwn(type: string): () => void {
    const id = --this.lastOwnId;
    this.pending.set(id, { type, since: Number.POSITIVE_INFINITY, isAsync: () => true });
    return () => this.finish(id);
  }

  finish(asyncId: number): void {
    forget(asyncId);
    this.pending.delete(asyncId);
    this.wake();
  }

  /** The kinds of work under way. */
  get types(): string[] {
    return [...this.pending.values()].map(({ type }) => type);
  }

  /** How long to hold time in real milliseconds, 0 for one turn of the event loop, or `undefined` for not at all. */
  holdMs(): number | undefined {
    if (this.pending.size === 0 && this.immediates.size === 0) return undefined;
    for (const [asyncId, { since, isAsync }] of this.pending) {
      if (!isAsync()) this.finish(asyncId);
      else if (realNow() < since + PATIENCE_MS) return Math.max(1, since + PATIENCE_MS - realNow());
    }
    this.turnsHeld = this.hasImmediates ? (this.turnsHeld + 1) % PATIENCE_TURNS : 0;
    return this.turnsHeld > 0 ? 0 : undefined;
  }

  get isIdle(): boolean {
    return this.pending.size === 0 && !this.hasImmediates;
  }

  /** Stops following what is still under way, which may never end. */
  abandon(): void {
    for (const asyncId of this.pending.keys()) forget(asyncId);
    this.pending.clear();
  }

  /** The immediates that have yet to run. */
  pendingImmediates(): object[] {
    return this.hasImmediates ? [...this.immediates] : [];
  }

  private get hasImmediates(): boolean {
    for (const immediate of this.immediates) if (immediate._destroyed) this.immediates.delete(immediate);
    return this.immediates.size > 0;
  }

  private begin(asyncId: number, type: string, isAsync = () => true): void {
    underWay.set(asyncId, this);
    completions.enable();
    this.pending.set(asyncId, { type, since: realNow(), isAsync });
  }

  /** A zlib handle lives as long as its stream, and works only between a write and its callback. */
  private trackWrites(asyncId: number, handle: { write(...args: unknown[]): unknown }): void {
    const { write } = handle;
    handle.write = (...args) => {
      this.begin(asyncId, 'ZLIB');
      return write.apply(handle, args);
    };
  }
}
