import { KafkaDoubleError } from '../../base/errors.js';
import type { Random } from '../../base/random.js';
import type { Ending } from '../processes/incarnation.js';
import { outsideProcesses } from './current-process.js';
import { ProcessSignals } from './process-signals.js';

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

/** What one start of an app finds in `process`. */
export class ProcessState {
  readonly signals: ProcessSignals;
  private ownEnv: NodeJS.ProcessEnv | undefined;

  constructor(
    private readonly control: ProcessControl,
    readonly launch: Launch,
  ) {
    this.signals = new ProcessSignals({
      killed: (signal) => control.end({ change: 'exited', code: null, reason: signal }),
      threw: (error) => this.threw(error),
      soon: (task) => control.soon(task),
    });
  }

  get env(): NodeJS.ProcessEnv {
    this.ownEnv ??= Object.assign(copyOfEnvironment(), this.launch.env());
    return this.ownEnv;
  }
  set env(env: NodeJS.ProcessEnv) {
    this.ownEnv = env;
  }

  /** The end of what it wrote to stdout and stderr. */
  get output(): string {
    return '';
  }

  /** Nothing keeps it alive. Called again, once all is still, for as long as that holds. */
  ranOutOfWork(): void {
    this.exit(0);
  }

  exit(code: number): void {
    if (this.control.isAlive) this.control.run(() => this.signals.listeners.emit('exit', code));
    if (code === 0) this.control.end({ change: 'exited', code });
    else this.threw(new KafkaDoubleError(`${this.control.name} called process.exit(${code})`), code);
  }

  /** Ends the process by an error that nothing caught. */
  threw(error: unknown, code = 1): void {
    this.control.end({ change: 'threw', code, error, reason: error instanceof Error ? error.message : String(error) });
  }
}

/** That of the test. A spread would ask the system about each variable three times. */
function copyOfEnvironment(): NodeJS.ProcessEnv {
  const original = outsideProcesses(() => process.env);
  const copy: NodeJS.ProcessEnv = {};
  for (const name of Object.getOwnPropertyNames(original)) copy[name] = original[name];
  return copy;
}
