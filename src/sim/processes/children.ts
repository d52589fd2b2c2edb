import type { ChildProcess } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import { basename } from 'node:path';
import type { MessagePort, Worker } from 'node:worker_threads';
import { outsideProcesses } from '../node/current-process.js';
import { Awaited } from './awaited.js';
import { ownEvents, type ProcessScope, watchRefs } from './process-scope.js';

/** The child processes and worker threads of one simulated process. They live in real time, and die with it. */
export class Children {
  private readonly killers = new Set<() => void>();
  private readonly ports = new Set<MessagePort>();

  constructor(private readonly process: ProcessScope) {}

  get hasAny(): boolean {
    return this.killers.size > 0;
  }

  /** To be called as it is being constructed. */
  addProcess(child: ChildProcess): void {
    const { spawn } = child as ChildProcess & { spawn(options: { file: string }): unknown };
    Object.assign(child, {
      spawn: (options: { file: string }) => {
        const result = spawn.call(child, options);
        const awaited = new Awaited(this.process);
        const heard = () => awaited.heard();
        for (const stream of child.stdio ?? []) if (stream) ownEvents(stream, this.process, heard);
        this.add(
          child,
          `its child ${basename(options.file)}`,
          'close',
          (isRefed) => isRefed && !awaited.isResident,
          () => {
            child.kill('SIGKILL');
            for (const stream of child.stdio ?? []) stream?.destroy();
          },
        );
        return result;
      },
    });
  }

  addWorker(worker: Worker): void {
    const messages = { sent: 0, answered: 0 };
    let awaited = new Awaited(this.process);
    const { postMessage, emit } = worker;
    worker.postMessage = (...args) => {
      messages.sent++;
      awaited = new Awaited(this.process);
      postMessage.apply(worker, args);
    };
    worker.emit = (event: string, ...args: unknown[]) => {
      awaited.heard();
      if (event === 'message' && messages.answered < messages.sent) messages.answered++;
      return emit.call(worker, event, ...args);
    };
    const isComputing = computingProbe(worker);
    // A pool's worker is idle between jobs. Some pools leave it unreferenced, and reference a port during a job.
    const isAtWork = (isRefed: boolean) => {
      if (!isRefed) return this.awaitsPort;
      if (isComputing()) return true;
      if (messages.sent === 0) return !awaited.isResident;
      // Its answer may only have told of progress.
      return messages.answered < messages.sent ? !awaited.isDispensedWith : awaited.hasDeadline;
    };
    this.add(worker, 'a worker thread', 'exit', isAtWork, () => void outsideProcesses(() => worker.terminate()));
  }

  addPort(port: MessagePort): void {
    this.ports.add(port);
  }

  killAll(): void {
    for (const kill of [...this.killers]) kill();
    for (const port of this.ports) port.unref();
    this.ports.clear();
  }

  private get awaitsPort(): boolean {
    for (const port of this.ports) if ((port as MessagePort & { hasRef(): boolean }).hasRef()) return true;
    return false;
  }

  private add(
    child: EventEmitter & { ref(): unknown; unref(): unknown },
    name: string,
    lastEvent: string,
    isAtWork: (isRefed: boolean) => boolean,
    kill: () => void,
  ): void {
    const { process } = this;
    let isRefed = true;
    // Whether it computes or sleeps, what it waits for is real time.
    const release = process.hold(name, 'background', () => isAtWork(isRefed));
    watchRefs(child, (refed) => {
      isRefed = refed;
      process.setKeepsAlive(child, refed && this.killers.has(kill));
    });
    ownEvents(child, process, (event) => {
      if (isRefed) process.noteOutsideTraffic();
      if (event !== lastEvent) return;
      release();
      this.killers.delete(kill);
      process.deliver(() => process.setKeepsAlive(child, false));
    });
    this.killers.add(kill);
    process.setKeepsAlive(child, true);
    if (!process.isAlive) void Promise.resolve().then(kill);
  }
}

/** Whether the worker's event loop has been busy since it was last asked. */
function computingProbe(worker: Worker): () => boolean {
  let idleMs = 0;
  return () => {
    const before = idleMs;
    idleMs = worker.performance.eventLoopUtilization().idle;
    return idleMs === before;
  };
}
