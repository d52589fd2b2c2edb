import { type ChildProcess, fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { KafkaOptions } from '../../api/kafka.js';
import { InvalidOptionError, KafkaDoubleError } from '../../base/errors.js';
import { loaderFlags } from '../../sim/loader/flags.js';
import { OWN_DIRECTORY } from '../../sim/node/call-sites.js';
import type { Run, RunRequest } from '../run.js';
import type { Runner } from '../search.js';
import type { Job, PlainError, Reply, WorkerSetup } from './messages.js';

const PROGRAM = join(OWN_DIRECTORY, 'src', 'explore', 'workers', 'worker.js');
/** Each has its own servers and its own warm-up, which more cores do not make up for. */
const MOST_WORKERS = 8;
/** So that a slow run keeps no other worker waiting. One in which the app is stuck takes as long as dozens. */
const RUNS_AHEAD = 64;

interface Task {
  readonly request: RunRequest;
  resolve(run: Run): void;
  reject(error: unknown): void;
}

/** Makes the runs of a scenario's file in processes of their own. */
export class WorkerPool implements Runner {
  private readonly workers = new Set<ChildProcess>();
  private readonly prepared = new WeakSet<ChildProcess>();
  private readonly idle: ChildProcess[] = [];
  private readonly tasks: Task[] = [];

  constructor(
    private readonly setup: WorkerSetup,
    private readonly options: KafkaOptions,
    private readonly size: number | undefined,
    private readonly signal: AbortSignal,
  ) {
    if (typeof options.clock === 'object')
      throw new InvalidOptionError('clock', 'a fake clock cannot reach a worker. Give the scenario as a function.');
    signal.addEventListener('abort', () => this.close());
    this.idle.push(this.start());
  }

  get window(): number {
    return this.workers.size > 1 ? this.workers.size * RUNS_AHEAD : 1;
  }

  run(request: RunRequest): Promise<Run> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.tasks[request.isAhead ? 'push' : 'unshift']({ request, resolve, reject });
      this.dispatch();
    });
  }

  /** Runs that share a server or a port would spoil each other. */
  widen({ endpoints, isAllSeen }: Run, request: RunRequest): void {
    const isSelfContained = endpoints.length === 0 && isAllSeen;
    const size = this.size ?? (isSelfContained ? Math.min(availableParallelism(), MOST_WORKERS) : 1);
    while (this.workers.size < size) {
      const worker = this.start();
      // A scenario that needs a fixed port or file fails in a second process, and that is no finding.
      this.ask(worker, request).then(
        ({ failure }) => (failure ? this.dismiss(worker) : this.release(worker)),
        () => this.dismiss(worker),
      );
    }
  }

  close(): void {
    for (const worker of this.workers) this.dismiss(worker);
    for (const { reject } of this.tasks.splice(0)) reject(this.signal.reason);
  }

  private start(): ChildProcess {
    const { execArgv: ownFlags = [], env = process.env } = this.setup;
    const worker = fork(PROGRAM, {
      execArgv: [...loaderFlags(), ...ownFlags],
      env: { ...env, KAFKA_DOUBLE_WORKER: '1' },
      serialization: 'advanced',
    });
    // Whatever goes wrong with it is told by its exit.
    this.workers.add(worker.on('error', () => {}));
    return worker;
  }

  private dispatch(): void {
    while (this.idle.length > 0 && this.tasks.length > 0) {
      const [worker, { request, resolve, reject }] = [this.idle.pop() as ChildProcess, this.tasks.shift() as Task];
      this.ask(worker, request)
        .then(resolve, reject)
        .finally(() => this.release(worker));
    }
  }

  private release(worker: ChildProcess): void {
    if (this.workers.has(worker)) this.idle.push(worker);
    this.dispatch();
  }

  /** Its servers go with it, however it ends. */
  private dismiss(worker: ChildProcess): void {
    this.workers.delete(worker);
    worker.kill('SIGKILL');
  }

  private ask(worker: ChildProcess, request: RunRequest): Promise<Run> {
    return new Promise((resolve, reject) => {
      const exited = () => {
        const how = worker.signalCode ?? `code ${worker.exitCode}`;
        reject(
          this.signal.reason ??
            new KafkaDoubleError(`The worker for ${this.setup.path} ended with ${how} during a run.`),
        );
      };
      if (!worker.connected) return exited();
      worker.once('exit', exited).once('message', (reply: Reply) => {
        worker.off('exit', exited);
        if ('error' in reply) return reject(new KafkaDoubleError(reply.error.message));
        const { failure } = reply.run;
        resolve({ ...reply.run, failure: failure && { ...failure, error: revived(failure.error as PlainError) } });
      });
      const data = this.prepared.has(worker) ? undefined : this.setup.data;
      this.prepared.add(worker);
      worker.send({ file: this.setup.path, data, options: this.options, request } satisfies Job);
    });
  }
}

function revived({ name, message, stack, errors }: PlainError): Error {
  return Object.assign(new Error(message), { name, stack }, errors && { errors });
}
