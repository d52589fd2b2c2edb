import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { close, listen, reservePort } from '../../../src/targets/real/ports.js';

vi.mock('node:crypto', { spy: true });

/** Reserves a port, and makes it the first that the next reservation tries. */
async function reserveAndRepeatPick() {
  const reserved = await reservePort();
  onTestFinished(reserved.release);
  vi.mocked(randomInt).mockReturnValueOnce(vi.mocked(randomInt).mock.results.at(-1).value);
  return reserved;
}

async function nextPort() {
  const { port, release } = await reservePort();
  await release();
  return port;
}

test('a reserved port is not given out again, though nothing listens on it', async () => {
  const { port } = await reserveAndRepeatPick();
  expect(await nextPort()).not.toBe(port);
});

test('a released port can be given out again', async () => {
  const { port, release } = await reserveAndRepeatPick();
  await release();
  expect(await nextPort()).toBe(port);
});

test('a port that another program listens on is passed over', async () => {
  const { port, release } = await reserveAndRepeatPick();
  const other = await listen(createServer(), port);
  onTestFinished(() => close(other));
  await release();
  expect(await nextPort()).not.toBe(port);
});
