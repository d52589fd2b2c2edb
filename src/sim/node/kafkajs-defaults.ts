import { createRequire } from 'node:module';
import { callerOf } from './caller.js';
import { currentProcess } from './current-process.js';
import { oncePer } from './host-realm.js';

// kafkajs retries far more under NODE_ENV=test, which hides what an outage does in production. It chooses as it loads.

const CHOOSER = /kafkajs[\\/]src[\\/]retry[\\/]index\.js/;
const TEST_DEFAULTS = /kafkajs[\\/]src[\\/]retry[\\/]defaults\.test\.js$/;

/** For a kafkajs that a process loads: the NODE_ENV that the caller of `getter` is to see in place of "test". */
export function nodeEnvFor(getter: (...args: never[]) => unknown): string {
  return CHOOSER.test(callerOf(getter)) ? 'production' : 'test';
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
