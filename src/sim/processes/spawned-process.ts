import { KafkaDoubleError } from '../../base/errors.js';
import { ProcessTree } from '../children/process-tree.js';
import { childNodeOptions } from '../node/kafkajs-defaults.js';
import { Incarnation, type Start } from './incarnation.js';
import type { Janitor } from './janitor.js';
import type { ClusterAccess } from './process-host.js';
import type { SpawnOptions } from './types.js';

const KEPT_STDOUT_CHARS = 16 * 1024 * 1024;
const KEPT_OUTPUT_CHARS = 4000;

interface Command extends Omit<SpawnOptions, 'client'> {
  readonly command: string;
  readonly args: readonly string[];
  readonly janitor: Janitor;
}

/** One run of a real child process, driven by real signals. */
export class SpawnedProcess extends Incarnation<string> {
  readonly livesInRealTime = true;
  readonly hasOwnThreads = true;
  output = '';
  private tree: ProcessTree | undefined;
  private stdout = '';
  private stderr = '';

  constructor(
    start: Start,
    private readonly command: Command,
  ) {
    super(start);
  }

  override get mayHandleSigterm(): boolean {
    return this.tree?.takesSignals !== false;
  }

  describe(): string {
    return 'is running (in real time)';
  }

  protected begin(access: ClusterAccess): void {
    const { command, args, cwd, env, janitor } = this.command;
    const variables = { ...process.env, ...access.settings().env, ...env };
    const tree = new ProcessTree(command, args, {
      cwd,
      env: { ...variables, NODE_OPTIONS: childNodeOptions(variables, janitor.directory) },
    });
    this.tree = tree;
    this.holdUntilAtWork();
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
        this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARS);
      });
    }
    child.on('error', (cause: NodeJS.ErrnoException) => {
      const hint =
        cause.code === 'ENOENT' ? ' Check the command and `cwd`. No shell runs it, so give arguments apart.' : '';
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
    if (!this.tree) {
      this.gone.resolve(this.ending?.code ?? null);
      return;
    }
    this.signal('SIGKILL');
    // It is gone a little later. A restart has to wait for that, so the clock does too.
    void this.gone.promise.then(this.host.holds.acquire({ owner: this, kind: 'work', name: 'SIGKILL to take effect' }));
  }

  protected pauseChanged(): void {
    this.signal(this.isPaused ? 'SIGSTOP' : 'SIGCONT');
  }

  private exit(code: number | null, signal: string | null): void {
    if (code === 0 && this.isAlive) this.result.resolve(this.stdout);
    const reason = signal ?? `code ${code}`;
    if (code === 0 || this.wasAskedToStop) this.end({ change: 'exited', code, ...(code === 0 ? {} : { reason }) });
    else {
      const error = new KafkaDoubleError(`${this.name} ended with ${reason}.\n${this.stderr}`.trimEnd());
      this.end({ change: 'threw', code, error, reason });
    }
    this.gone.resolve(this.ending?.code ?? null);
  }

  private signal(signal: Parameters<ProcessTree['signal']>[0]): void {
    try {
      this.tree?.signal(signal);
    } catch (error) {
      this.host.fail(error as Error);
    }
  }
}
