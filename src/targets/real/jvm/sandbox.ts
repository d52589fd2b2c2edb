import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KafkaDoubleError } from '../../../base/errors.js';
import { Janitor } from '../../../sim/processes/janitor.js';

export interface Child {
  /** Its exit code: null after a signal, or if it could not be started. */
  readonly exited: Promise<number | null>;
  isRunning(): boolean;
  kill(signal: NodeJS.Signals): void;
}

/** A temporary directory and the processes that work in it. Neither outlives this process, even after a SIGKILL. */
export class Sandbox {
  readonly directory = join(tmpdir(), `kafka-double-${randomUUID()}`);
  readonly #children = new Set<Child>();
  readonly #janitor: Janitor;
  #disposed = false;

  constructor() {
    mkdirSync(this.directory, { mode: 0o700 });
    this.#janitor = new Janitor(this.directory);
  }

  /** Both output streams replace the content of `outputFile`. */
  spawn(command: string, args: readonly string[], outputFile: string): Child {
    if (this.#disposed) throw new KafkaDoubleError('The cluster has been stopped.');
    const output = openSync(outputFile, 'w');
    const spawned = spawn(command, args, { cwd: this.directory, stdio: ['ignore', output, output], windowsHide: true });
    const { pid } = spawned;
    if (pid !== undefined) this.#janitor.watch(pid);
    closeSync(output);

    const child: Child = {
      exited: new Promise<number | null>((resolve) => {
        spawned.once('exit', resolve).on('error', () => resolve(null));
      }).finally(() => {
        this.#children.delete(child);
        if (pid !== undefined) this.#janitor.forget(pid);
      }),
      isRunning: () => this.#children.has(child),
      kill: (signal) => spawned.kill(signal),
    };
    this.#children.add(child);
    return child;
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    for (const child of this.#children) child.kill('SIGKILL');
    await Promise.all([...this.#children].map((child) => child.exited));
    await this.#janitor.dismiss();
  }
}
