import crypto, { randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { fakeProcess } from './support/fake-process.js';

const captured = crypto.randomUUID;

test.for([
  ['randomUUID', () => randomUUID()],
  ['a captured randomUUID', () => captured()],
  ['randomBytes', () => randomBytes(16)],
  ['randomBytes with a callback', () => promisify(randomBytes)(16)],
  ['randomFillSync', () => randomFillSync(new Uint32Array(4))],
  ['randomFill', () => promisify(randomFill)(Buffer.alloc(16))],
  ['randomInt', () => randomInt(2 ** 47)],
  ['randomInt with a callback', () => promisify(randomInt)(5, 2 ** 47)],
  ['getRandomValues', () => crypto.getRandomValues(new Uint8Array(16))],
  ["WebCrypto's getRandomValues", () => globalThis.crypto.getRandomValues(new BigUint64Array(2))],
  ["WebCrypto's randomUUID", () => globalThis.crypto.randomUUID()],
])('%s follows the seed inside a process, and nothing outside', async ([, draw]) => {
  const twice = (idSeed) => fakeProcess({ idSeed }).evaluate(async () => [await draw(), await draw()]);
  const first = await twice('a');
  expect(await twice('a')).toEqual(first);
  expect(new Set([...first, ...(await twice('b')), await draw(), await draw()].map(String)).size).toBe(6);
});

test("results have the form of Node's, and bad arguments are refused", () => {
  fakeProcess().evaluate(() => {
    expect(randomUUID()).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    expect(new Set(Array.from({ length: 100 }, () => randomInt(-1, 2)))).toEqual(new Set([-1, 0, 1]));
    expect([...randomFillSync(new Uint32Array(4), 1, 2)].map(Boolean)).toEqual([false, true, true, false]);
    expect(() => randomBytes(-1)).toThrow('out of range');
    expect(() => crypto.getRandomValues(new Float32Array(1))).toThrow('integer-type');
  });
});

test('keys do not follow the seed', () => {
  const key = () => fakeProcess().evaluate(() => crypto.generateKeySync('aes', { length: 128 }).export());
  expect(key()).not.toEqual(key());
});
