import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { callSitesOf } from './caller.js';
import { currentProcess } from './current-process.js';
import { oncePer } from './host-realm.js';

// kafkajs retries far more under NODE_ENV=test, which hides what an outage does in production. It chooses as it loads.

const CHOOSER = /kafkajs[\\/]src[\\/]retry[\\/]index\.js/;
const TEST_DEFAULTS = /kafkajs[\\/]src[\\/]retry[\\/]defaults\.test\.js$/;
const BUNDLED_CHOOSER = /isTestMode\S* = process\.env\.NODE_ENV.*RETRY_DEFAULT/s;
const PRELOAD = `
  const Module = require('node:module');
  const { require: load } = Module.prototype;
  Module.prototype.require = function (id) {
    return load.call(this, id === './defaults.test' && ${CHOOSER}.test(this.filename) ? './defaults' : id);
  };
`;

/** For a kafkajs that a process loads: the NODE_ENV that the caller of `getter` is to see in place of "test". */
export function nodeEnvFor(getter: (...args: never[]) => unknown): string {
  const site = callSitesOf(getter, 2).find((one) => one.getFileName());
  const file = site?.getFileName()?.replace(/^file:.*/, (url) => fileURLToPath(url)) ?? '';
  return CHOOSER.test(file) || bundledChoosers(file).includes(Number(site?.getLineNumber())) ? 'production' : 'test';
}

const chooserLines = new Map<string, number[]>();

/** Where a file has kafkajs bundled into it, the numbers of the lines that choose. */
function bundledChoosers(file: string): number[] {
  let numbers = chooserLines.get(file);
  if (!numbers) {
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    numbers = lines.flatMap((line, index) => (BUNDLED_CHOOSER.test(line + lines[index + 1]) ? [index + 1] : []));
    chooserLines.set(file, numbers);
  }
  return numbers;
}

/** For a child: the NODE_OPTIONS that do the same there, if it is Node. They name a file, which goes into `directory`. */
export function childNodeOptions({ NODE_ENV, NODE_OPTIONS }: NodeJS.ProcessEnv, directory: string): string | undefined {
  if (NODE_ENV !== 'test') return NODE_OPTIONS;
  const preload = join(directory, 'kafkajs-defaults.cjs');
  // Another child may be reading it.
  if (!existsSync(preload)) writeFileSync(preload, PRELOAD);
  return `${NODE_OPTIONS ?? ''} --require ${JSON.stringify(preload)}`.trim();
}

/** For a kafkajs that the test has loaded: has its defaults be production's inside a process. */
export function splitLoadedRetryDefaults(): void {
  // Under Jest this is the test file's own registry.
  const { cache } = require;
  for (const path of Object.keys(cache)) {
    if (!path.endsWith('.test.js') || !TEST_DEFAULTS.test(path)) continue;
    const defaults: Record<string, unknown> = cache[path]?.exports;
    oncePer(defaults, 'split', () => {
      const production: Record<string, unknown> = createRequire(path)('./defaults.js');
      for (const [key, value] of Object.entries(defaults)) {
        Object.defineProperty(defaults, key, { get: () => (currentProcess() ? production[key] : value) });
      }
    });
  }
}
