import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { main } from '../../../src/cli/main.js';

function launch(args, onPrint = () => {}) {
  const stopping = new AbortController();
  const output = { stdout: '', stderr: '' };
  const exited = main(args, {
    print(text) {
      output.stdout += text;
      onPrint();
    },
    warn(text) {
      output.stderr += text;
    },
    stopSignal: stopping.signal,
    stopWithInput() {},
  });
  const stop = () => {
    stopping.abort();
    return exited;
  };
  onTestFinished(stop);
  return { output, exited, stop };
}

/** Runs the command in this process, to its own end. */
export async function runCommand(...args) {
  const { output, exited } = launch(args);
  return { code: await exited, ...output };
}

/** Runs `serve` in this process, on free ports, until the test ends. */
export async function serving(...flags) {
  const port = flags.includes('--port') ? [] : ['--port', '0'];
  const { output, exited, stop } = await new Promise((resolve, reject) => {
    const run = launch(['serve', ...port, ...flags], () => resolve(run));
    run.exited.then(() => reject(new Error(run.output.stderr)));
  });
  const [bootstrap, ...others] = output.stdout.split('\n');
  const urls = Object.fromEntries(others.map((line) => line.split(' ')));
  return { ...output, output, brokers: bootstrap.split(','), urls, exited, stop };
}

/** `serving`, with a client for its control port. */
export async function controlled(...flags) {
  const server = await serving('--control-port', '0', ...flags);
  const call = (method) => async (path, body) => {
    const [response] = await once(
      request(server.urls.control + path, { method }).end(JSON.stringify(body)),
      'response',
    );
    const isJson = response.headers['content-type'].startsWith('application/json');
    return { status: response.statusCode, ...(isJson ? await json(response) : { text: await text(response) }) };
  };
  return { ...server, get: call('GET'), post: call('POST'), remove: call('DELETE') };
}

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-double-cli-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

export function fileWith(content, name = 'server.properties') {
  const path = join(temporaryDirectory(), name);
  writeFileSync(path, content);
  return path;
}
