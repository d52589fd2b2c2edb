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
/** Its read of NODE_ENV, told by the property names around it, which bundlers and minifiers keep. */
const CHOICE =
  /\bNODE_ENV\b(?<=KafkaJSNumberOfRetriesExceeded\b.{0,80}KafkaJSNonRetriableError\b(?:(?!NODE_ENV).){0,400}NODE_ENV)(?=.{0,1500}maxRetryTime)/gs;
/** A variable to read instead. It is as long, so that no column moves. */
const UNSET = 'NO_VALUE';
const REWRITE = `(source) => source.replace(${CHOICE}, '${UNSET}')`;
const MODULE_HOOK = `export async function load(url, context, next) {
  const loaded = await next(url, context);
  return loaded.format === 'module' ? { ...loaded, source: (${REWRITE})(Buffer.from(loaded.source).toString()) } : loaded;
}`;
const PRELOAD = `
  const Module = require('node:module');
  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (source, ...rest) {
    return compile.call(this, (${REWRITE})(source), ...rest);
  };
  // A hook on ES modules costs a thread, so only a program that is a bundle gets one.
  const fs = require('node:fs');
  const main = require('node:worker_threads').isMainThread && process.argv[1];
  if (main && fs.existsSync(main) && fs.statSync(main).isFile() && ${CHOICE}.test(fs.readFileSync(main, 'utf8'))) {
    Module.register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(MODULE_HOOK)}`)});
  }
`;

/** For a kafkajs that a process loads: the NODE_ENV that the caller of `getter` is to see in place of "test". */
export function nodeEnvFor(getter: (...args: never[]) => unknown): string {
  const site = callSitesOf(getter, 2).find((one) => one.getFileName());
  const file = site?.getFileName()?.replace(/^file:.*/, (url) => fileURLToPath(url)) ?? '';
  const place = `${site?.getLineNumber()}:${site?.getColumnNumber()}`;
  return CHOOSER.test(file) || bundledChoices(file).includes(place) ? 'production' : 'test';
}

const choicesByFile = new Map<string, string[]>();

/** Where a file has kafkajs bundled into it, the line and column of each choice. */
function bundledChoices(file: string): string[] {
  let places = choicesByFile.get(file);
  if (!places) {
    const source = existsSync(file) ? readFileSync(file, 'utf8') : '';
    places = [...source.matchAll(CHOICE)].map(
      ({ index }) => `${source.slice(0, index).split('\n').length}:${index - source.lastIndexOf('\n', index)}`,
    );
    choicesByFile.set(file, places);
  }
  return places;
}

/** For code that is about to be compiled, which may move the choice to another column. */
export function withProductionRetries(source: string): string {
  return source.replace(CHOICE, UNSET);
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
