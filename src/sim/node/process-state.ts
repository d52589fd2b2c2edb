import { Readable, type Writable } from 'node:stream';
import { KafkaDoubleError } from '../../base/errors.js';
import type { Random } from '../../base/random.js';
import type { Ending } from '../processes/ending.js';
import { currentProcess } from './current-process.js';
import { environmentView, newEnvironment } from './environment.js';
import { FurtherWork } from './further-work.js';
import { hostRealm } from './host-realm.js';
import { IdStream } from './id-stream.js';
import { splitLoadedRetryDefaults } from './kafkajs-defaults.js';
import { type OutputFd, outputStream, ProcessOutput } from './process-output.js';
import { ProcessSignals } from './process-signals.js';
import { WorkingDirectory } from './working-directory.js';

/** What one start of a simulated process is given. */
export interface Launch {
  /** Absolute. Absent where the app is a function. */
  readonly file: string | undefined;
  readonly args: readonly string[];
  /** Absolute. */
  readonly cwd: string;
  /** Added to the test's environment. */
  env(): Readonly<Record<string, string>>;
  /** For `Math.random`. It follows the cluster's seed. */
  readonly random: Random;
  /** For random ids. It differs between starts and between runs, and repeats under a replay token. */
  readonly idSeed: string;
}

export interface ProcessControl {
  readonly name: string;
  readonly isAlive: boolean;
  end(ending: Ending): void;
  /** Runs the process's code now. What it throws is an uncaught exception. */
  run(task: () => void): void;
  /** As `run`, in an event of its own, and not while the process is paused. */
  soon(task: () => void): void;
}

/** What a shell reports after SIGABRT. */
const ABORTED = 134;

/** While a process's code runs, its `exitCode` is that process's. */
const hostProcess = hostRealm.process;

function runningState(): ProcessState | undefined {
  return (currentProcess() as { state?: ProcessState } | undefined)?.state;
}

/** What one start of an app finds in `process`. */
export class ProcessState {
  readonly signals: ProcessSignals;
  readonly ids: IdStream;
  readonly written: ProcessOutput;
  readonly directory: WorkingDirectory;
  argv: string[];
  private ownVariables: NodeJS.ProcessEnv | undefined;
  private ownEnv: NodeJS.ProcessEnv | undefined;
  private readonly streams: { 0?: Readable; 1?: Writable; 2?: Writable } = {};
  private sinceBeforeExit: FurtherWork | undefined;
  private isExiting = false;

  constructor(
    private readonly control: ProcessControl,
    readonly launch: Launch,
  ) {
    this.signals = new ProcessSignals({
      killed: (signal) => control.end({ change: 'exited', code: null, reason: signal }),
      threw: (error) => this.threw(error),
      soon: (task) => control.soon(task),
    });
    this.ids = new IdStream(launch.idSeed);
    this.written = new ProcessOutput(control);
    this.directory = new WorkingDirectory(launch.cwd);
    // Parsers of arguments skip two, so a function has its name where a file would be.
    this.argv = [hostProcess.execPath, launch.file ?? control.name, ...launch.args];
    splitLoadedRetryDefaults();
  }

  /** What `env` shows. */
  get variables(): NodeJS.ProcessEnv {
    this.ownVariables ??= newEnvironment(this.launch.env());
    return this.ownVariables;
  }

  get env(): NodeJS.ProcessEnv {
    this.ownEnv ??= environmentView(this.variables, () => (runningState() ?? this).variables);
    return this.ownEnv;
  }
  set env(env: NodeJS.ProcessEnv) {
    this.ownEnv = env;
  }

  /** At its end from the start, as a service's is. */
  get stdin(): Readable {
    this.streams[0] ??= Object.assign(Readable.from([], { objectMode: false }), { fd: 0 });
    return this.streams[0];
  }

  get stdout(): Writable {
    return this.stream(1);
  }

  get stderr(): Writable {
    return this.stream(2);
  }

  /** The end of what it wrote to stdout and stderr. */
  get output(): string {
    return this.written.text;
  }

  /** Nothing keeps it alive. Called again, once all is still, for as long as that holds. */
  ranOutOfWork(): void {
    const { control, signals, sinceBeforeExit } = this;
    sinceBeforeExit?.stop();
    control.run(() => {
      if (signals.listeners.listenerCount('beforeExit') === 0 || sinceBeforeExit?.wasDone === false) return this.exit();
      this.sinceBeforeExit = new FurtherWork({
        isAlive: () => control.isAlive,
        isRunning: () => runningState() === this,
      });
      signals.emit('beforeExit', Number(hostProcess.exitCode ?? 0));
    });
  }

  /** Without a code, with its `process.exitCode`. */
  exit(code?: number): void {
    const final = this.emitExit(code);
    const how = code === undefined ? `exited with code ${final}` : `called process.exit(${final})`;
    if (final === 0) this.control.end({ change: 'exited', code: 0 });
    else this.fail(new KafkaDoubleError(`${this.control.name} ${how}`), final);
  }

  /** As `process.abort()`, which calls no listener. */
  abort(): void {
    this.fail(new KafkaDoubleError(`${this.control.name} called process.abort()`), ABORTED);
  }

  /** Ends the process by an error that nothing caught. */
  threw(error: unknown, code = 1): void {
    this.fail(error, this.emitExit(code, error));
  }

  /** Runs the process's code where Node would not say whose an error is. */
  attempt(task: () => void): void {
    this.control.run(task);
  }

  /** Returns the exit code, which a listener may have changed. */
  private emitExit(code: number | undefined, cause?: unknown): number {
    let final = code ?? 0;
    if (!this.control.isAlive) return final;
    this.control.run(() => {
      if (code !== undefined) hostProcess.exitCode = code;
      const isFirst = !this.isExiting;
      this.isExiting = true;
      try {
        if (isFirst) this.signals.emit('exit', Number(hostProcess.exitCode ?? 0));
      } catch (error) {
        // The error that is ending it says more than one in a listener.
        if (cause === undefined) throw error;
      }
      final = Number(hostProcess.exitCode ?? 0) & 0xff;
    });
    return final;
  }

  private fail(error: unknown, code: number): void {
    this.control.end({ change: 'threw', code, error, reason: error instanceof Error ? error.message : String(error) });
  }

  private stream(fd: OutputFd): Writable {
    this.streams[fd] ??= outputStream(fd, () => (runningState() ?? this).written);
    return this.streams[fd];
  }
}
