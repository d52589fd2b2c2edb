import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRELOADS } from '../children/preloads.js';
import type { CompiledApp } from '../loader/compiled-app.js';
import { loaderFlags } from '../loader/flags.js';
import { hostRealm } from '../node/host-realm.js';
import { scratchPath } from './janitor.js';

/** What nock and msw leave on `globalThis` while they intercept. */
const INTERCEPTOR = /^(fetch|client-request-interceptor)$/;

const written = new Map<string, string>();

/** Whether the test stands in for servers inside this process. A child's calls would go to the real ones. */
export function mocksNetwork(): boolean {
  const { ClientRequest }: typeof import('node:http') = require('node:http');
  const isSpy = 'mock' in globalThis.fetch || 'isSinonProxy' in globalThis.fetch;
  const symbols = [globalThis, hostRealm].flatMap((global) => Object.getOwnPropertySymbols(global));
  const isIntercepted = symbols.some(({ description }) => INTERCEPTOR.test(String(description)));
  return isSpy || isIntercepted || ClientRequest.name === 'OverriddenClientRequest';
}

/** What Node is given to run an entry file by itself. `compiled` is absent where no test runner has compiled it. */
export function nodeArguments(file: string, args: readonly string[], compiled: CompiledApp | undefined): string[] {
  if (!compiled) return [...loaderFlags(), file, ...args];
  const text = JSON.stringify(compiled);
  const path = written.get(text) ?? scratchPath();
  if (!written.has(text)) writeFileSync(path, text);
  written.set(text, path);
  return [join(PRELOADS, 'run-compiled.cjs'), path, file, ...args];
}
