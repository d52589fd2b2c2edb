import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { build } from 'rolldown';

/** Time is the processor's, so a busy machine changes nothing. The heap's cap does not cover buffers: `growthMb` does. */
export const CAPS = { cpuSecondsPerInput: 10, heapMb: 512, growthMb: 1536 };
const LOOK_EVERY_MS = 100;
const CACHE = join(import.meta.dirname, '../../../node_modules/.cache');

/** Runs the seeds from `first` up to `end` in a worker. One that breaks a cap is a failure, and the rest still run. */
export async function supervise(suite, { first, end, isVerbose = false, caps = CAPS }) {
  mkdirSync(CACHE, { recursive: true });
  const directory = mkdtempSync(join(CACHE, 'fuzz-'));
  try {
    // Node 20 cannot load TypeScript.
    const file = join(directory, 'worker.cjs');
    await build({
      input: join(import.meta.dirname, 'worker.ts'),
      platform: 'node',
      external: (id) => !id.startsWith('.') && !isAbsolute(id),
      output: { file, format: 'cjs', codeSplitting: false },
    });
    const [results, inputs] = [[], []];
    const take = (message) => ('input' in message ? inputs.push(message.input) : results.push(message));
    while (first + results.length < end) {
      const failure = await runWorker(
        file,
        { suite, first: first + results.length, end, directory, isVerbose },
        caps,
        take,
      );
      if (failure) results.push({ seed: first + results.length, inputs: 0, reached: [], failure });
    }
    return { results, inputs };
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function runWorker(file, task, { cpuSecondsPerInput, heapMb, growthMb }, take) {
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const mostBytes = process.memoryUsage.rss() + growthMb * 2 ** 20;
  const worker = new Worker(file, {
    workerData: { ...task, progress },
    resourceLimits: { maxOldGenerationSizeMb: heapMb },
  });
  let failure;
  let latest = '';
  let seen = { input: 0, at: cpuSeconds() };
  const watch = setInterval(() => {
    const input = Atomics.load(progress, 0);
    if (input !== seen.input) seen = { input, at: cpuSeconds() };
    if (cpuSeconds() - seen.at > cpuSecondsPerInput)
      failure ??= `An input took more than ${cpuSecondsPerInput} s of CPU`;
    if (process.memoryUsage.rss() > mostBytes) failure ??= `The process grew by more than ${growthMb} MB`;
    if (!failure) return;
    clearInterval(watch);
    void worker.terminate();
  }, LOOK_EVERY_MS);
  worker.on('message', (message) => {
    if ('latest' in message) latest = message.latest;
    else take(message);
  });
  worker.on('error', (error) => {
    failure ??= error.stack;
  });
  return new Promise((resolve) => {
    worker.on('exit', () => {
      clearInterval(watch);
      resolve(failure && `${latest}: ${failure}`);
    });
  });
}
