import 'kafka-double/vitest';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

const options = { topics: { orders: {} } };

let stored;
const server = createServer(async (request, response) => {
  const version = Number(/version=(\d+)/.exec(request.url)?.[1] ?? stored.version);
  const status = await text(request);
  if (version >= stored.version) stored = { status, version };
  response.end();
});
await once(server.listen(0, '127.0.0.1').unref(), 'listening');

const scenario = (file) => async (kafka) => {
  stored = { status: undefined, version: -1 };
  await kafka.topic('orders').append(['paid', 'shipped'].map((value) => ({ key: 'a', value })));
  kafka.run(new URL(file, import.meta.url), {
    name: 'status',
    env: { STATUS_URL: `http://127.0.0.1:${server.address().port}` },
  });
  await expect(kafka.group('status')).toHaveNoLag();
  expect(stored.status).toBe('shipped');
};

test('an older update overwrites a newer one', async () => {
  await expect(explore(scenario('buggy.mjs'), options)).rejects.toThrow(/expected 'paid' to be 'shipped'/);
});

test('a version keeps the newest', async () => {
  expect(await explore(scenario('corrected.mjs'), options)).toMatchObject({ exhaustive: true });
});
