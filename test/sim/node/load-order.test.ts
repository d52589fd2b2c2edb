import { expect, test } from 'vitest';
import { runInNode } from './support/plain-node.js';

test("under NODE_ENV=test, an app has production's retries from a kafkajs that the test has loaded", async () => {
  expect(await runInNode('retries.cjs', ['test'], { NODE_ENV: 'test' })).toEqual({ app: [5, 'test'], test: 15 });
});

test("under NODE_ENV=test, an app has production's retries from a kafkajs that it loads", async () => {
  expect(await runInNode('retries.cjs', ['app'], { NODE_ENV: 'test' })).toMatchObject({ app: [5, 'test'] });
});

test('an `exit` that was captured before the package loaded ends only the app', async () => {
  expect(await runInNode('early-capture.cjs')).toEqual({ code: 3 });
});
