import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, test } from 'vitest';
import { openContainerRuntime } from '../../../../src/targets/real/container/container-runtime.js';
import { close, listen } from '../../../../src/targets/real/ports.js';

/** As the SSH tunnel of testcontainers, it dials the exposed port for ever after. An error there would be uncaught. */
async function tunnelTo(serve) {
  const relay = await listen(createServer(serve), 0);
  const exposed = [];
  const TestContainers = { exposeHostPorts: async (port) => void exposed.push(port) };
  const runtime = openContainerRuntime({ testcontainers: { TestContainers } });
  const address = await runtime.exposeToNodes(relay.address().port);
  expect(address).toEqual({ host: 'host.testcontainers.internal', port: exposed[0] });
  return { relay, runtime, dial: () => connect(exposed[0], '127.0.0.1') };
}

test('a node reaches its relay, and a node that dials after the stop is not refused', async () => {
  const { relay, runtime, dial } = await tunnelTo((socket) => socket.pipe(socket));
  const early = dial();
  early.write('ping');
  expect(String(await once(early, 'data'))).toBe('ping');
  await once(early.end().resume(), 'close');

  await runtime.dispose();
  await close(relay);
  expect(await once(dial().end('late').resume(), 'close')).toEqual([false]);
});

test('a relay that resets, or is gone, ends the connection without an error', async () => {
  const { relay, dial } = await tunnelTo((socket) => socket.once('data', () => socket.resetAndDestroy()));
  const send = () => {
    const socket = dial().resume();
    socket.write('ping');
    return once(socket, 'close');
  };
  expect(await send()).toEqual([false]);
  await close(relay);
  expect(await send()).toEqual([false]);
});
