import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, runInThisContext } from 'node:vm';
import { build } from 'rolldown';
import { describe, expect, test } from 'vitest';
import { project } from '../sim/loader/support.mjs';
import { cluster } from './support/cluster.js';

const SOURCE = `
  import { writeFileSync } from 'node:fs';
  import retrier from 'kafkajs/src/retry/index.js';
  const isTest = () => process.env.NODE_ENV === 'test';
  retrier({ initialRetryTime: 1, multiplier: 1 })(() => Promise.reject(new Error('down')))
    .catch(({ retryCount }) => writeFileSync(process.env.RESULT, JSON.stringify({ retryCount, isTest: isTest() })));`;

/** By Node's own loader, which Vitest would otherwise stand in for. */
const load = runInThisContext('(file) => import(file)', {
  importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
});

describe.for([
  ['main.cjs', { format: 'cjs' }],
  ['minified.cjs', { format: 'cjs', minify: true }],
  ['minified.mjs', { format: 'esm', minify: true }],
])('kafkajs in the bundle %s retries as in production', ([name, output]) => {
  test.for([
    ['run', (kafka, file, options) => kafka.run(file, options)],
    ['a function', (kafka, file, options) => kafka.run(() => load(file), options)],
    ['spawn', (kafka, file, options) => kafka.spawn(process.execPath, [file], options)],
  ])('under %s', async ([, start]) => {
    const cwd = project({ 'source.mjs': SOURCE }, ['kafkajs']);
    const [file, RESULT] = [join(cwd, name), join(cwd, 'result.json')];
    await build({ cwd, input: 'source.mjs', platform: 'node', output: { ...output, file } });
    const app = start(await cluster(), file, { env: { NODE_ENV: 'test', RESULT } });
    expect(await app.exited({ realTimeout: '60s' })).toBe(0);
    expect(JSON.parse(readFileSync(RESULT, 'utf8'))).toEqual({ retryCount: 5, isTest: true });
  });
});
