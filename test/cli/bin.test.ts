import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Kafka } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { commandScript, startServe } from '../../specs/support/serve.js';

test.concurrent.for(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s ends it cleanly, with a client connected', async (signal) => {
  const { brokers, stop, stderr } = await startServe('--topic', 'orders');
  const admin = new Kafka({ brokers, logLevel: 0 }).admin();
  await admin.connect();
  expect(await admin.listTopics()).toEqual(['orders']);
  expect(await stop(signal)).toBe(0);
  expect(stderr()).toBe('');
  await admin.disconnect();
});

test('with --stop-on-eof it ends with its input, also after its output has closed', async () => {
  const { child } = await startServe('--control-port', '0');
  child.stdout.destroy();
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('without that it outlives its input, and a start that fails leaves nothing running', async () => {
  const script = await commandScript();
  const child = spawn(process.execPath, [script, 'serve', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const [address] = await once(createInterface(child.stdout), 'line');
  const second = [script, 'serve', '--port', '0', '--control-port', address.split(':')[1]];
  const { status, stderr } = spawnSync(process.execPath, second, { encoding: 'utf8', timeout: 60_000 });
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${address} is in use`)]);
});
