import { expect, test } from 'vitest';
import { startKafka } from '../../../src/index.js';
import { cluster } from '../../api/support/cluster.js';
import { heapUsed, project } from './support.mjs';

const STARTS = 100;
const BYTES_PER_START = 50_000;

/** Each start holds 0.8 MB in each of four places, and gives Node ways to reach them. */
const FILES = {
  'main.ts': `
    import 'kafkajs';
    import { AsyncLocalStorage, createHook } from 'node:async_hooks';
    import { PerformanceObserver } from 'node:perf_hooks';
    import { MessageChannel } from 'node:worker_threads';
    import { ballast } from './ballast.cjs';
    export const kept = ballast();
    globalThis.singleton ??= ballast();
    await import('./lazy.mjs');
    Object.assign(new AsyncLocalStorage(), { kept }).run(1, () => {});
    createHook({ destroy: () => kept }).enable();
    new PerformanceObserver(() => kept).observe({ entryTypes: ['mark'] });
    new MessageChannel().port1.on('message', () => kept).unref();
    setInterval(() => kept, 1000);`,
  'ballast.cjs': 'exports.ballast = () => new Array(100_000).fill(0.5); exports.kept = exports.ballast();',
  'lazy.mjs': "import { ballast } from './ballast.cjs'; export const kept = ballast();",
};

test('the modules of a start are freed, with a cluster for each start', async () => {
  const cwd = project(FILES, ['kafkajs']);
  const heapAfter = async (starts) => {
    for (let start = 0; start < starts; start++) {
      const kafka = await startKafka();
      expect((await kafka.run('main.ts', { cwd }).result()).kept).toHaveLength(100_000);
      await kafka.stop();
    }
    return heapUsed();
  };
  const before = await heapAfter(20);
  expect(((await heapAfter(STARTS)) - before) / STARTS).toBeLessThan(BYTES_PER_START);
});

test('the modules of a start are freed while its cluster lives', async () => {
  const kafka = await cluster();
  const app = kafka.run('main.ts', { cwd: project(FILES, ['kafkajs']) });
  const heapAfter = async (starts) => {
    for (let start = 0; start < starts; start++) {
      await app.crash();
      await app.restart();
      expect((await app.result()).kept).toHaveLength(100_000);
    }
    return heapUsed();
  };
  const before = await heapAfter(20);
  expect(((await heapAfter(STARTS)) - before) / STARTS).toBeLessThan(BYTES_PER_START);
});
