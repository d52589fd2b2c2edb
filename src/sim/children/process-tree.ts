import { type ChildProcess, type ChildProcessByStdio, type SpawnOptions, spawnSync } from 'node:child_process';
import type { Readable } from 'node:stream';
import { UnsupportedOnTargetError } from '../../base/errors.js';
import { afterRealTime } from '../time/real-time.js';

/** How long the last output of a child may take to be read. */
const DRAIN_MS = 1000;

/** What a tree needs of the operating system. */
export interface Launcher {
  readonly platform: NodeJS.Platform;
  spawn(command: string, args: readonly string[], options: SpawnOptions): ChildProcess;
  /** Runs a program to its end. */
  run(command: string, args: readonly string[]): void;
  kill(pid: number, signal: NodeJS.Signals): void;
}

const SYSTEM: Launcher = {
  platform: process.platform,
  // On Windows it finds `npm.cmd` for `npm`, and quotes the arguments for cmd.exe. Elsewhere it is Node's own.
  spawn: (command, args, options) => (require('cross-spawn') as Launcher['spawn'])(command, args, options),
  run: (command, args) => void spawnSync(command, args, { stdio: 'ignore', windowsHide: true }),
  kill: (pid, signal) => void process.kill(pid, signal),
};

/** A child with all that it starts, such as the app behind `npm start`. */
export class ProcessTree {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  /** False on Windows, where a process can only be killed. */
  readonly takesSignals: boolean;
  private hasExited = false;

  constructor(
    command: string,
    args: readonly string[],
    options: Pick<SpawnOptions, 'cwd' | 'env'>,
    private readonly launcher = SYSTEM,
  ) {
    this.takesSignals = launcher.platform !== 'win32';
    this.child = launcher.spawn(command, args, {
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
      // It then leads a process group, which a signal reaches as a whole.
      detached: this.takesSignals,
      windowsHide: true,
    }) as ProcessTree['child'];
    this.child.on('exit', () => this.exited());
  }

  /** As a janitor takes it: negative for a process group. Undefined if it could not be started. */
  get id(): number | undefined {
    const { pid } = this.child;
    return pid !== undefined && this.takesSignals ? -pid : pid;
  }

  /** Throws on Windows for any but SIGKILL, since Node would kill the child for those too. */
  signal(signal: 'SIGKILL' | 'SIGTERM' | 'SIGSTOP' | 'SIGCONT'): void {
    if (!this.takesSignals && signal !== 'SIGKILL') throw unsupported(signal);
    const { id } = this;
    if (id === undefined) return;
    if (this.takesSignals) this.signalGroup(id, signal);
    // Windows soon gives the id of a process that has exited to another.
    else if (!this.hasExited) this.launcher.run('taskkill', ['/pid', String(id), '/T', '/F']);
  }

  private signalGroup(id: number, signal: NodeJS.Signals): void {
    try {
      this.launcher.kill(id, signal);
    } catch (error) {
      // It has just ended. macOS says EPERM of a group of zombies.
      if (!['ESRCH', 'EPERM'].includes(String((error as NodeJS.ErrnoException).code))) throw error;
    }
  }

  /** What it left running would keep its pipes open. Windows cannot find those, so there the pipes are closed. */
  private exited(): void {
    this.hasExited = true;
    if (this.takesSignals) this.signal('SIGKILL');
    else {
      const { stdout, stderr } = this.child;
      afterRealTime(DRAIN_MS, () => {
        stdout.destroy();
        stderr.destroy();
      });
    }
  }
}

function unsupported(signal: NodeJS.Signals): Error {
  const [feature, fault] = signal === 'SIGTERM' ? ['A graceful stop', 'stop'] : ['A pause', 'pause'];
  return new UnsupportedOnTargetError(
    `${feature} of a child`,
    'Windows',
    `it has no ${signal}. Use WSL, or under explore leave '${fault}' out of the faults`,
  );
}
