import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isOwnUsers } from '../../../src/sim/children/socket-owner.js';

async function accepted() {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(Object(server.address()).port, '127.0.0.1');
  const [socket] = await once(server, 'connection');
  onTestFinished(() => {
    for (const end of [client, socket]) end.destroy();
    server.close();
  });
  return { client, socket };
}

describe.runIf(process.platform === 'linux')('a connection to a relay', () => {
  test("is its opener's", async () => {
    const { socket } = await accepted();
    const withOwner = (owner) => (name) =>
      readFileSync(`/proc/net/${name}`, 'latin1').replace(/^( *\d+:(?: +\S+){6} +)\d+/gm, `$1${owner}`);
    const own = Number(process.geteuid?.());
    expect(isOwnUsers(socket)).toBe(true);
    expect([own, own + 1].map((owner) => isOwnUsers(socket, withOwner(owner)))).toEqual([true, false]);
  });

  test("is nobody's once it is closing, or where the system does not tell", async () => {
    const { client, socket } = await accepted();
    expect(isOwnUsers(socket, () => '')).toBe(false);
    client.destroy();
    await once(socket.resume(), 'end');
    expect(isOwnUsers(socket)).toBe(false);
  });
});
