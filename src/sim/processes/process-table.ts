import { basename, resolve } from 'node:path';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import type { CompiledApp } from '../loader/compiled-app.js';
import { findEntry } from '../loader/entry.js';
import { installPatches } from '../node/patches.js';
import type { Incarnation, Start } from './incarnation.js';
import { nodeArguments } from './own-process.js';
import { ProcessHandle } from './process-handle.js';
import type { ProcessHost } from './process-host.js';
import { SimulatedProcess } from './simulated-process.js';
import { SpawnedProcess } from './spawned-process.js';
import type { App, Process, RunOptions, SpawnOptions } from './types.js';

const OUTPUT_LINES = 20;
const OUTPUT_LINE_CHARS = 500;

interface ThrownError {
  readonly process: string;
  readonly error: unknown;
}

export interface PendingTimer {
  readonly process: string;
  readonly delayMs: number;
  readonly repeats: boolean;
  readonly followsRecords: boolean;
  readonly dueInMs: number;
  readonly isRealTime: boolean;
  /** Whether it has fired, or was cleared or set again. */
  isOver(): boolean;
}

/** The processes of one cluster. */
export class ProcessTable {
  private readonly handles: ProcessHandle<unknown>[] = [];
  /** Only the latest start of each is kept, since a start holds all of its app's modules. */
  private readonly starts = new Map<string, { count: number; latest: Incarnation; earlierOutput: string }>();
  /** What earlier starts threw without the test asking. */
  private readonly earlierErrors: ThrownError[] = [];
  /** Those that are not gone yet. */
  private readonly present = new Set<Incarnation>();
  private removePatches: (() => void) | undefined;
  private isClosed = false;

  constructor(private readonly host: ProcessHost) {}

  run<T>(given: App<T> | string | URL, options: RunOptions): Process<T> {
    const cwd = resolve(options.cwd ?? '.');
    const app = typeof given === 'function' ? given : findEntry(given, cwd);
    const file = typeof app === 'function' ? undefined : app.path;
    const name = options.name ?? this.freeName('app');
    return this.add<T>(name, options, (start, count, handOver) => {
      this.removePatches ??= installPatches();
      const random = this.host.random.fork(`process/${name}/${count}`);
      const { env = {}, args = [] } = options;
      const idSeed = `${this.host.idSeed}/${name}/${count}`;
      const continueAsChild = (compiled: CompiledApp | undefined) => {
        const command = { command: process.execPath, args: nodeArguments(String(file), args, compiled), cwd, env };
        const child = new SpawnedProcess(
          { ...start, isHandedOver: true },
          { ...command, isListenedOn: this.isListenedOn },
        );
        handOver(child as Incarnation as Incarnation<T>);
      };
      return new SimulatedProcess(start, { app, file, args, cwd, env, random, idSeed, continueAsChild });
    });
  }

  spawn(command: string, args: readonly string[], options: SpawnOptions): Process<string> {
    const name = options.name ?? this.freeName(basename(command));
    return this.add(
      name,
      options,
      (start) => new SpawnedProcess(start, { ...options, command, args, isListenedOn: this.isListenedOn }),
    );
  }

  owns(handle: unknown): handle is Process {
    return this.handles.some((candidate) => candidate === handle);
  }

  /** The newest process with this name. */
  named(name: string): Process | undefined {
    return this.handles.findLast((handle) => handle.name === name);
  }

  latest(name: string): Incarnation | undefined {
    return this.starts.get(name)?.latest;
  }

  /** As a supervisor does: starts a process that has ended again, and lets `result` and `exited` go on to the next run. */
  async revive(name: string, delayMs: number): Promise<void> {
    const incarnation = this.latest(name);
    if (!incarnation) return;
    incarnation.isObserved = true;
    incarnation.revival ??= (async () => {
      await incarnation.gone.promise;
      await new Promise<void>((resolve) =>
        this.host.clock.schedule({ owner: name, kind: 'lifecycle' }, delayMs, resolve),
      );
      if (!this.isClosed && !incarnation.isRetired && this.latest(name) === incarnation)
        await this.named(name)?.restart();
    })();
    await incarnation.revival;
  }

  get hasAny(): boolean {
    return this.starts.size > 0;
  }

  /** Their names. */
  get running(): string[] {
    return [...this.present].filter(({ status }) => status === 'running').map(({ name }) => name);
  }

  get hasRealTimeProcesses(): boolean {
    return this.some(({ presence }) => presence === 'connected');
  }

  get hasChildOnClock(): boolean {
    return this.children.some(({ livesInRealTime }) => !livesInRealTime);
  }

  get mayBeWoken(): boolean {
    return this.some(({ mayBeWoken }) => mayBeWoken);
  }

  get isServing(): boolean {
    return this.simulated.some(({ sockets }) => sockets.isServing);
  }

  /** The timers of the processes that are running. */
  pendingTimers(): PendingTimer[] {
    const ofChildren = this.children.flatMap(({ name, timers }) =>
      timers.map(({ dueAt, delayMs, repeats, isOver }) => {
        const dueInMs = dueAt - this.host.clock.now();
        return { process: name, delayMs, repeats, dueInMs, isOver, followsRecords: false, isRealTime: false };
      }),
    );
    const ofSimulated = this.simulated.flatMap((process) =>
      [...process.timers.armed]
        .filter(({ isOverdue }) => !isOverdue)
        .map((timeout) => {
          const { delayMs, dueAt, repeats, followsRecords } = timeout;
          return {
            process: process.name,
            delayMs,
            repeats,
            followsRecords,
            isRealTime: process.livesInRealTime || !this.host.clock.skips,
            dueInMs: dueAt - process.time.now(),
            isOver: () => process.isPaused || !process.timers.armed.has(timeout) || timeout.dueAt !== dueAt,
          };
        }),
    );
    return [...ofSimulated, ...ofChildren];
  }

  reap(): boolean {
    return this.some((incarnation) => incarnation.reap());
  }

  /** What processes threw without the test asking. */
  unobservedErrors(): ThrownError[] {
    return [...this.earlierErrors, ...[...this.starts.values()].flatMap(({ latest }) => unobservedErrorOf(latest))];
  }

  describe(): string[] {
    return [...this.starts].map(([name, { latest }]) => {
      const { ending, isPaused } = latest;
      if (ending) return `${name} ${ending.change}${ending.reason ? `: ${ending.reason}` : ''}`;
      return `${name} ${isPaused ? 'is paused' : latest.describe()}`;
    });
  }

  /** The last lines of each process, across its starts. */
  describeOutput(): string[] {
    return [...this.starts].flatMap(([name, { latest, earlierOutput }]) => {
      const output = lastLines(earlierOutput, latest.output);
      return output === '' ? [] : [`Output of ${name}:\n${output.replace(/^/gm, '  ')}`];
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
  }

  private get simulated(): SimulatedProcess<unknown>[] {
    return [...this.present]
      .filter((one) => one instanceof SimulatedProcess)
      .filter((one) => one.isAlive && !one.isPaused);
  }

  private get children(): SpawnedProcess[] {
    return [...this.present]
      .filter((one) => one instanceof SpawnedProcess)
      .filter(({ status }) => status === 'running');
  }

  private readonly isListenedOn = (port: number): boolean =>
    this.children.some(({ ports }) => [...ports.values()].includes(port)) ||
    this.simulated.some(({ sockets }) => sockets.servers.some(({ boundAt }) => boundAt?.port === port));

  private some(test: (incarnation: Incarnation) => boolean): boolean {
    for (const incarnation of this.present) if (test(incarnation)) return true;
    return false;
  }

  private add<T>(
    name: string,
    options: SpawnOptions,
    create: (start: Start, count: number, handOver: (successor: Incarnation<T>) => void) => Incarnation<T>,
  ): Process<T> {
    const openAccess = this.host.planAccess(options.client);
    let isRestart = false;
    const handOver = (successor: Incarnation<T>) => {
      Object.assign(this.starts.get(name) ?? {}, { latest: successor });
      handle.follow(successor);
      this.launch(successor);
    };
    const handle: ProcessHandle<T> = new ProcessHandle(name, this.host, () => {
      if (this.isClosed) throw new KafkaDoubleError(`${name} cannot start: the cluster has stopped`);
      if (this.latest(name)?.isAlive) {
        throw new InvalidOptionError('name', `a process called "${name}" is running. Give each its own name`);
      }
      const { count = 0, latest: last, earlierOutput = '' } = this.starts.get(name) ?? {};
      const incarnation = create(
        { name, host: this.host, openAccess, previous: isRestart ? last?.startUp : undefined },
        count,
        handOver,
      );
      this.starts.set(name, {
        count: count + 1,
        latest: incarnation,
        earlierOutput: lastLines(earlierOutput, last?.output ?? ''),
      });
      if (last) this.earlierErrors.push(...unobservedErrorOf(last));
      isRestart = true;
      this.launch(incarnation);
      return incarnation;
    });
    this.handles.push(handle);
    return handle;
  }

  private launch(incarnation: Incarnation): void {
    this.present.add(incarnation);
    void incarnation.gone.promise.then(() => this.present.delete(incarnation));
    incarnation.launch();
  }

  private freeName(stem: string): string {
    let name = stem;
    for (let count = 2; this.named(name); count++) name = `${stem}-${count}`;
    return name;
  }
}

function unobservedErrorOf({ name, ending, isObserved }: Incarnation): ThrownError[] {
  return ending?.change === 'threw' && !isObserved ? [{ process: name, error: ending.error }] : [];
}

function lastLines(earlier: string, later: string): string {
  const lines = [earlier, later.trimEnd()].filter(Boolean).join('\n(started again)\n').split('\n');
  const kept = lines.slice(-OUTPUT_LINES).map((line) => line.slice(0, OUTPUT_LINE_CHARS));
  return (lines.length > OUTPUT_LINES ? ['…', ...kept] : kept).join('\n');
}
