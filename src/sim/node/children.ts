import childProcess from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import workerThreads, { type WorkerOptions } from 'node:worker_threads';
import { withoutProxies } from './environment.js';
import type { PatchSet } from './patch-set.js';
import { processContext } from './process-context.js';
import { type Behaviour, StandIn, wrapMethods } from './wrappers.js';

/** The options come after the command and its arguments, and either may be left out. */
const inOwnDirectory: Behaviour = ({ state }, args, original, self) => {
  if (!state.directory.isOwn) return original.apply(self, args);
  const at = Array.isArray(args[1]) || (!args[1] && args.length > 2) ? 2 : 1;
  const options = args[at] as { cwd?: string | URL } | undefined;
  const cwd = options?.cwd ?? '';
  const given = [...args];
  given[at] = { ...options, cwd: resolve(typeof cwd === 'string' ? cwd : fileURLToPath(cwd)) };
  return original.apply(self, given);
};

/** Node copies the real environment for a worker, without looking at `process.env`. */
function inheritingWorker(Worker: typeof workerThreads.Worker): unknown {
  return new Proxy(Worker, {
    construct(target, args, newTarget) {
      const env = processContext()?.state.env;
      const [file, options] = args as [unknown, WorkerOptions?];
      const inherits = env && typeof options?.env !== 'symbol';
      const given = { ...options, ...(inherits && { env: { ...((options?.env as object) ?? env) } }) };
      if (options?.workerData) given.workerData = withoutProxies(options.workerData);
      return Reflect.construct(target, [file, given], newTarget);
    },
  });
}

/** Children and workers start from the environment and the directory of the process that starts them. */
export function patchChildren(): PatchSet {
  return {
    standIns: [
      // Every asynchronous way to start a child ends up in this method.
      ...wrapMethods(childProcess.ChildProcess.prototype, {
        spawn: (process, [options], original, self) =>
          inOwnDirectory(process, ['', options], (_command, given) => original.call(self, given), self),
      }),
      ...wrapMethods(childProcess, {
        spawnSync: inOwnDirectory,
        execSync: inOwnDirectory,
        execFileSync: inOwnDirectory,
      }),
      ...[workerThreads.Worker, workerThreads.MessagePort].map(({ prototype }) =>
        StandIn.for(
          prototype,
          'postMessage',
          (original) =>
            function (this: unknown, message: unknown, ...rest: unknown[]) {
              return Reflect.apply(original() as () => void, this, [withoutProxies(message), ...rest]);
            },
        ),
      ),
      StandIn.for(workerThreads, 'Worker', (original) => inheritingWorker(original() as typeof workerThreads.Worker)),
    ],
  };
}
