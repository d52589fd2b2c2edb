import { basename, resolve } from 'node:path';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import { findEntry } from '../loader/entry.js';
import { installPatches } from '../node/patches.js';
import type { Incarnation } from './incarnation.js';
import { Janitor } from './janitor.js';
import { ProcessHandle } from './process-handle.js';
import type { ProcessHost } from './process-host.js';
import { SimulatedProcess } from './simulated-process.js';
import { SpawnedProcess } from './spawned-process.js';
import type { App, Process, RunOptions, SpawnOptions } from './types.js';

/** The processes of one cluster. */
export class ProcessTable {
  private readonly handles: ProcessHandle<unknown>[] = [];
  private readonly incarnations: Incarnation[] = [];
  /** Those that are not gone yet. */
  private readonly present = new Set<Incarnation>();
  private removePatches: (() => void) | undefined;
  private janitor: Janitor | undefined;
  private isClosed = false;

  constructor(private readonly host: ProcessHost) {}

  run<T>(given: App<T> | string | URL, options: RunOptions): Process<T> {
    const cwd = resolve(options.cwd ?? '.');
    const app = typeof given === 'function' ? given : findEntry(given, cwd);
    const file = typeof app === 'function' ? undefined : app.path;
    const name = options.name ?? this.freeName('app');
    const client = this.host.planClient(options.client);
    return this.add(name, (count) => {
      this.removePatches ??= installPatches();
      const random = this.host.random.fork(`process/${name}/${count}`);
      const { env = {}, args = [] } = options;
      const idSeed = `${this.host.idSeed}/${name}/${count}`;
      return new SimulatedProcess(name, this.host, { app, file, args, cwd, client, env, random, idSeed });
    });
  }

  spawn(command: string, args: readonly string[], options: SpawnOptions): Process<string> {
    const name = options.name ?? this.freeName(basename(command));
    const client = this.host.planClient(options.client);
    return this.add(name, () => {
      this.janitor ??= new Janitor();
      return new SpawnedProcess(name, this.host, { ...options, command, args, client, janitor: this.janitor });
    });
  }

  owns(handle: unknown): handle is Process {
    return this.handles.some((candidate) => candidate === handle);
  }

  /** The newest process with this name. */
  named(name: string): Process | undefined {
    return this.handles.findLast((handle) => handle.name === name);
  }

  latest(name: string): Incarnation | undefined {
    return this.incarnations.findLast((incarnation) => incarnation.name === name);
  }

  /** As a supervisor does: starts a process that has ended again, and lets `result` and `exited` go on to the next run. */
  async revive(name: string, delayMs: number): Promise<void> {
    const incarnation = this.latest(name);
    if (!incarnation) return;
    incarnation.isObserved = true;
    incarnation.revival = (async () => {
      await incarnation.gone.promise;
      await new Promise<void>((resolve) => this.host.clock.processTimer(delayMs, resolve));
      if (!this.isClosed && this.latest(name) === incarnation) await this.named(name)?.restart();
    })();
    await incarnation.revival;
  }

  get hasAny(): boolean {
    return this.incarnations.length > 0;
  }

  get mayActInRealTime(): boolean {
    for (const incarnation of this.present) if (incarnation.mayActInRealTime) return true;
    return false;
  }

  holdMs(): number | undefined {
    let shortest: number | undefined;
    for (const incarnation of this.present) {
      const holdMs = incarnation.holdMs();
      if (holdMs !== undefined) shortest = Math.min(holdMs, shortest ?? holdMs);
    }
    return shortest;
  }

  paceMs(): number {
    let longest = 0;
    for (const incarnation of this.present) longest = Math.max(longest, incarnation.paceMs());
    return longest;
  }

  expectVisitor(): void {
    for (const incarnation of this.present) incarnation.expectVisitor();
  }

  reap(): boolean {
    for (const incarnation of this.present) if (incarnation.reap()) return true;
    return false;
  }

  /** What processes threw without the test asking. */
  unobservedErrors(): { process: string; error: unknown }[] {
    return this.incarnations
      .filter(({ ending, isObserved }) => ending?.change === 'threw' && !isObserved)
      .map(({ name, ending }) => ({ process: name, error: ending?.error }));
  }

  describe(): string[] {
    return this.incarnations
      .filter((incarnation) => incarnation === this.latest(incarnation.name))
      .map((incarnation) => {
        const { name, ending, isPaused } = incarnation;
        if (ending) return `${name} ${ending.change}${ending.reason ? `: ${ending.reason}` : ''}`;
        return `${name} ${isPaused ? 'is paused' : incarnation.describe()}`;
      });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const present = [...this.present];
    this.host.act(() => {
      for (const incarnation of present)
        incarnation.end({ change: 'exited', code: null, reason: 'the cluster stopped' });
    });
    await Promise.all(present.map(({ gone }) => gone.promise));
    this.removePatches?.();
    await this.janitor?.dismiss();
  }

  private add<T>(name: string, create: (count: number) => Incarnation<T>): Process<T> {
    const handle = new ProcessHandle(name, this.host, () => {
      if (this.isClosed) throw new KafkaDoubleError(`${name} cannot start: the cluster has stopped`);
      if (this.latest(name)?.isAlive) {
        throw new InvalidOptionError('name', `a process called "${name}" is running. Give each its own name`);
      }
      const incarnation = create(this.incarnations.filter((earlier) => earlier.name === name).length);
      this.incarnations.push(incarnation);
      this.present.add(incarnation);
      void incarnation.gone.promise.then(() => this.present.delete(incarnation));
      incarnation.launch();
      return incarnation;
    });
    this.handles.push(handle);
    return handle;
  }

  private freeName(stem: string): string {
    let name = stem;
    for (let count = 2; this.named(name); count++) name = `${stem}-${count}`;
    return name;
  }
}
