import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { KafkaDoubleError } from '../../base/errors.js';
import { OWN_DIRECTORY } from '../../sim/node/call-sites.js';
import type { Terminal } from '../terminal.js';
import { progressLine } from './render.js';
import type { Results } from './report.js';
import { PASSWORD_VARIABLE } from './service/read-access.js';
import type { RunMessage, SpecRun } from './spec-run.js';

const BUNDLED = join(OWN_DIRECTORY, 'conformance');

/** By their paths in the repository. */
export function specFiles(): string[] {
  return readdirSync(join(BUNDLED, 'specs'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.spec.mjs'))
    .map((file) => `specs/${file.replaceAll(sep, '/').replace(/mjs$/, 'ts')}`);
}

export async function runSpecs(run: SpecRun, { print, stopSignal }: Terminal): Promise<Results> {
  const { [PASSWORD_VARIABLE]: _secret, ...env } = process.env;
  let results: Results | undefined;
  if (!stopSignal.aborted) {
    const child = fork(join(BUNDLED, 'vitest-process.mjs'), { env, execArgv: [], stdio: ['ignore', 2, 2, 'ipc'] });
    const stop = () => child.kill();
    stopSignal.addEventListener('abort', stop);
    child.on('message', (message: RunMessage) => {
      if ('results' in message) results = message.results;
      else if (message.specs.length > 0) print(progressLine(message.file, message.specs));
    });
    child.send(run);
    await once(child, 'close').finally(() => stopSignal.removeEventListener('abort', stop));
  }
  if (stopSignal.aborted) throw new KafkaDoubleError('Interrupted.');
  if (!results) throw new KafkaDoubleError('Vitest ended without a result.');
  return results;
}
