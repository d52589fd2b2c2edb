import { stripVTControlCharacters } from 'node:util';
import { isLoopback } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import { lastLines } from '../../base/last-lines.js';
import { ChildCaller } from '../children/child-caller.js';
import type { ChildClock, ChildTimer } from '../children/child-clock.js';
import { ChildNetwork } from '../children/child-network.js';
import { equip } from '../children/equip.js';
import { ProcessTree } from '../children/process-tree.js';
import { trustVariables } from '../children/trust.js';
import type { Path } from '../net/delayed-wire.js';
import { type HttpServer, Incarnation, type Start } from './incarnation.js';
import { scratchPath, sharedJanitor } from './janitor.js';
import type { ClusterAccess, ClusterClient } from './process-host.js';
import type { SpawnOptions } from './types.js';

const KEPT_STDOUT_CHARS = 16 * 1024 * 1024;
const KEPT_OUTPUT_CHARS = 4000;

const HINTS: Readonly<Record<string, string>> = {
  ENOENT: ' Check the command and `cwd`. No shell runs it, so give arguments apart.',
  EACCES: ' Make the file executable, or put its interpreter before it.',
};

interface Command extends Omit<SpawnOptions, 'client'> {
  readonly command: string;
  readonly args: readonly string[];
  /** Whether a process of its cluster listens on that port. */
  isListenedOn(port: number): boolean;
}

/** One run of a real child process, driven by real signals. */
export class SpawnedProcess extends Incarnation<string> {
  readonly hasOwnThreads = true;
  private tree: ProcessTree | undefined;
  private network: ChildNetwork | undefined;
  private clock: ChildClock | undefined;
  private program: { args: readonly string[]; env: NodeJS.ProcessEnv } = { args: [], env: {} };
  private hasLeftClock = false;
  private tellsPorts = true;
  private stdout = '';
  private stderr = '';
  private printed = '';

  constructor(
    start: Start,
    private readonly command: Command,
  ) {
    super(start);
  }

  /** Without colours, since it goes into messages and reports. */
  get output(): string {
    return stripVTControlCharacters(this.printed);
  }

  get livesInRealTime(): boolean {
    return !this.clock || this.hasLeftClock;
  }

  get path(): Path {
    const isOnClock = () => this.isAlive && !this.livesInRealTime;
    const label = { owner: this.name, kind: 'message' } as const;
    return {
      get isDelayed() {
        return isOnClock();
      },
      afterRoundTrip: (deliver) => this.host.clock.afterRoundTrip(deliver, label),
    };
  }

  get isDetached(): boolean {
    return this.isPaused;
  }

  get traffic(): number {
    return this.network?.traffic ?? 0;
  }

  get timers(): readonly ChildTimer[] {
    return this.clock?.timers ?? [];
  }

  /** By the port that it asked for, the one that it listens on. */
  get ports(): ReadonlyMap<number, number> {
    return this.network?.ports ?? new Map();
  }

  get env(): Incarnation['env'] {
    return this.program.env;
  }

  get httpServers(): HttpServer[] | undefined {
    if (!this.tellsPorts) return undefined;
    return [...this.ports].map(([port, bound]) => ({
      port,
      boundAt: { host: 'localhost', port: bound },
      isSecure: false,
    }));
  }

  override get mayHandleSigterm(): boolean {
    return this.tree?.takesSignals !== false;
  }

  override get canPause(): boolean {
    return this.tree?.takesSignals !== false;
  }

  describe(): string {
    return this.livesInRealTime ? 'is running (in real time)' : 'is running';
  }

  override dialledOverTcp(): void {
    if (!this.clock?.isClientOnClock()) this.leaveClock();
  }

  override lengthOfPoll(delayMs: number): number {
    const since = this.host.clock.now();
    return this.clock && !this.hasLeftClock
      ? this.clock.alarm.timeOf([{ since, dueAt: since + delayMs }]) - since
      : delayMs;
  }

  isRelayed(port: number): boolean {
    return this.network?.listensOn(port) === true;
  }

  leaveClock(): void {
    if (this.livesInRealTime) return;
    this.hasLeftClock = true;
    this.clock?.keepRealTime();
    this.holdUntilAtWork();
    this.host.act(() => {});
  }

  protected override async prepare(view: ClusterClient): Promise<ClusterAccess> {
    const { host } = this;
    const { command, args, env = {}, cwd, isListenedOn } = this.command;
    const access = await this.openAccess(view);
    const files = scratchPath();
    const network = new ChildNetwork(
      {
        access,
        caller: new ChildCaller(this, host),
        isLocal: ({ host, port }) => isLoopback(host) && isListenedOn(port),
        failTest: host.fail,
        passPoint: (name) => this.passPoint(name),
        foundClient: () => this.clock?.foundClient(),
      },
      files,
    );
    this.network = network;
    const given = await network.open(args, env);
    const variables = { ...process.env, ...access.settings().env, ...given.env };
    const certificate = access.trustedCertificate();
    if (certificate) Object.assign(variables, await trustVariables(certificate, { command, cwd, env: variables }));
    const equipment = await equip({ command, env: variables, path: files }, this, host);
    this.clock = equipment.clock;
    this.tellsPorts = equipment.hasLibrary;
    this.program = { args: given.args, env: equipment.env };
    if (!this.isAlive) this.cleanUp();
    return access;
  }

  protected begin(): void {
    const { command, cwd } = this.command;
    const { args, env } = this.program;
    const janitor = sharedJanitor();
    const tree = new ProcessTree(command, args, { cwd, env });
    this.tree = tree;
    if (!this.clock) this.holdUntilAtWork();
    else if (tree.child.pid !== undefined) this.clock.started(tree.child.pid);
    const { child, id: target } = tree;
    if (target !== undefined) janitor.watch(target);
    child.stdout.setEncoding('utf8').on('data', (text) => {
      this.stdout = (this.stdout + text).slice(-KEPT_STDOUT_CHARS);
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-KEPT_OUTPUT_CHARS);
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        this.printed = lastLines(this.printed + text, KEPT_OUTPUT_CHARS);
        // It may have been waiting for room in the pipe.
        this.clock?.stir();
      });
    }
    child.on('error', (cause: NodeJS.ErrnoException) => {
      const hint = HINTS[String(cause.code)] ?? '';
      const error = new KafkaDoubleError(`${this.name} could not be started: ${cause.message}.${hint}`, { cause });
      this.host.act(() => this.end({ change: 'threw', code: 127, error, reason: cause.message }));
    });
    child.on('close', (code, signal) => {
      if (target !== undefined) janitor.forget(target);
      this.tree = undefined;
      this.host.act(() => this.exit(code, signal));
    });
  }

  protected sendSigterm(): void {
    // The test's own stop() and restart() work everywhere. A fault must not pass a kill off as a deploy.
    if (this.mayHandleSigterm || !this.isRetired) this.signal('SIGTERM');
    else this.end({ change: 'crashed', code: null, reason: 'Windows has no SIGTERM' });
  }

  protected halt(): void {
    // First, or it would see its connections close, and act on that after its end.
    this.signal('SIGKILL');
    this.cleanUp();
    if (!this.tree) {
      this.gone.resolve(this.ending?.code ?? null);
      return;
    }
    // It is gone a little later. A restart has to wait for that, so the clock does too.
    void this.gone.promise.then(this.host.holds.acquire({ owner: this, kind: 'work', name: 'SIGKILL to take effect' }));
  }

  protected pauseChanged(): void {
    this.signal(this.isPaused ? 'SIGSTOP' : 'SIGCONT');
  }

  private cleanUp(): void {
    this.clock?.close();
    this.network?.close();
  }

  private passPoint(name: string): Promise<void> {
    return new Promise((resolve) =>
      this.host.act(() => {
        this.host.record({ type: 'point', process: this.name, name });
        this.host.passPoint({ name, process: this.name, owner: this }, resolve);
      }),
    );
  }

  private exit(code: number | null, signal: string | null): void {
    if (code === 0 && this.isAlive) this.result.resolve(this.stdout);
    const reason = signal ?? `code ${code}`;
    if (code === 0 || this.wasAskedToStop) this.end({ change: 'exited', code, ...(code === 0 ? {} : { reason }) });
    else {
      const said = stripVTControlCharacters(this.stderr);
      const error = new KafkaDoubleError(`${this.name} ended with ${reason}.\n${said}`.trimEnd());
      this.end({ change: 'threw', code, error, reason });
    }
    this.gone.resolve(this.ending?.code ?? null);
  }

  private signal(signal: Parameters<ProcessTree['signal']>[0]): void {
    try {
      this.tree?.signal(signal);
      this.clock?.stir();
    } catch (error) {
      this.host.fail(error as Error);
    }
  }
}
