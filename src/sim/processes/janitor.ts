import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { oncePerThread } from '../node/host-realm.js';

// Reads "+pid" and "-pid" lines, and cleans up when its input ends, which it does however this process dies.
const PROGRAM = `
  const pids = new Set();
  const kill = (pid) => process.platform === 'win32'
    ? require('node:child_process').spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true })
    : process.kill(pid, process.argv[2]);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  require('node:readline').createInterface({ input: process.stdin })
    .on('line', (line) => pids[line[0] === '+' ? 'add' : 'delete'](Number(line.slice(1))))
    .on('close', () => {
      // This process may have died before it could tell of its last child. On Linux, a child's environment gives it away.
      const fs = require('node:fs');
      for (const name of process.platform === 'linux' ? fs.readdirSync('/proc') : []) try {
        if (fs.readFileSync('/proc/' + name + '/environ', 'utf8').includes('KAFKA_DOUBLE_ROUTER=' + process.argv[1] + '/')) pids.add(Number(name));
      } catch {}
      pids.delete(NaN);
      for (const pid of pids) try { kill(pid); } catch {}
      const remove = () => fs.promises.rm(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
      // A process that was just killed may still finish a write.
      setTimeout(remove, pids.size > 0 ? 250 : 0);
    });
`;

/** A process that outlives this one just long enough to kill its children and remove a directory, even after a SIGKILL. */
export class Janitor {
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(
    readonly directory: string,
    signal: NodeJS.Signals = 'SIGKILL',
  ) {
    // Detached, so that a signal to this process's whole group spares it.
    this.child = spawn(process.execPath, ['--input-type=commonjs', '-e', PROGRAM, directory, signal], {
      detached: true,
      windowsHide: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { ...process.env, NODE_OPTIONS: '' },
    });
    this.child.stdin?.on('error', () => {});
    this.exited = once(this.child, 'exit').catch(() => {});
  }

  /** A negative id stands for a process group. */
  watch(pid: number): void {
    this.child.stdin?.write(`+${pid}\n`);
  }

  forget(pid: number): void {
    this.child.stdin?.write(`-${pid}\n`);
  }

  /** Lets this process end without dismissing it. */
  unref(): void {
    this.child.unref();
    (this.child.stdin as Socket | null)?.unref();
  }

  /** Has it clean up now. */
  async dismiss(): Promise<void> {
    this.child.ref();
    this.child.stdin?.end();
    await this.exited;
  }
}

const shared = oncePerThread('janitor', () => ({ janitor: undefined as Janitor | undefined, paths: 0 }));

/** The one for the children of all clusters, since starting one takes as long as a run. */
export function sharedJanitor(): Janitor {
  if (!shared.janitor) {
    shared.janitor = new Janitor(mkdtempSync(join(tmpdir(), 'kafka-double-')));
    shared.janitor.unref();
  }
  return shared.janitor;
}

/** A path that is not in use, in a directory that goes when this process does. */
export function scratchPath(): string {
  return join(sharedJanitor().directory, String(++shared.paths));
}
