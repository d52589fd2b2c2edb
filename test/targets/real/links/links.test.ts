import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createRequest } from '../../../../src/kafka/protocol/apis.js';
import { encodeRequest } from '../../../../src/kafka/protocol/frames.js';
import { Links } from '../../../../src/targets/real/links/links.js';
import { senderAfterSasl, senderOf } from '../../../../src/targets/real/links/sender.js';
import { listen, reservePort } from '../../../../src/targets/real/ports.js';

const request = (clientId) => encodeRequest(createRequest('ApiVersions', {}, { clientId }));

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

let links;
beforeEach(() => {
  links = new Links();
  return () => links.close();
});

function watch(socket) {
  const end = { socket, heard: '' };
  socket.on('data', (chunk) => (end.heard += chunk)).on('error', () => {});
  onTestFinished(() => socket.destroy());
  return end;
}

/** A connection to node `to`, whose first request has arrived. */
async function call(clientId, to) {
  const node = await listen(createServer(), 0);
  const port = await links.relayTo(to, { host: '127.0.0.1', port: node.address().port });
  const caller = watch(connect(port, '127.0.0.1'));
  caller.socket.write(request(clientId));
  const [accepted] = await once(node, 'connection');
  node.close();
  await once(accepted, 'data');
  return { caller, callee: watch(accepted) };
}

/** Bytes sent before these round trips over a healthy link would have arrived by their end. */
async function letBytesTravel() {
  const { caller, callee } = await call('raft-client-8', 9);
  for (let trip = 0; trip < 5; trip++) {
    callee.socket.write('.');
    await once(caller.socket, 'data');
  }
}

test.each([
  ['broker-12-fetcher-0', 12, true],
  ['broker-12-txn-marker-sender', 12, false],
  ['AddPartitionsManager-client-12', 12, false],
  ['raft-client-12', 12, false],
  ['12', 12, false],
  ['adminclient-12', undefined, false],
  [null, undefined, false],
])('the client id %s is that of node %s', (clientId, nodeId, replicates) => {
  expect(senderOf(request(clientId))).toEqual({ nodeId, replicates });
});

test('a node that signs in is known by the first request after that', () => {
  const signIn = ['ApiVersions', 'SaslHandshake', 'SaslAuthenticate'].map((api) =>
    encodeRequest(createRequest(api, {})),
  );
  expect(senderAfterSasl(Buffer.concat(signIn))).toBe('signing in');
  const all = Buffer.concat([...signIn, request('broker-2-fetcher-0')]);
  expect(senderAfterSasl(all)).toEqual({ nodeId: 2, replicates: true });
});

test('the sender is unknown until the whole client id has come', () => {
  expect(senderOf(request('raft-client-12').subarray(0, 10))).toBeUndefined();
  expect(senderOf(request('raft-client-12').subarray(0, 27))).toBeUndefined();
});

test.each([
  ['caller', 1],
  ['callee', 2],
])('isolating the %s silences a connection both ways until it heals', async (_, isolated) => {
  const { caller, callee } = await call('broker-1-txn-marker-sender', 2);
  links.isolate(isolated);
  caller.socket.write('request');
  callee.socket.write('response');
  await letBytesTravel();
  expect([callee.heard, caller.heard]).toEqual(['', '']);

  links.heal(isolated);
  await eventually(() => expect([callee.heard, caller.heard]).toEqual(['request', 'response']));
});

test('the peer of an isolated node learns that it hung up only after healing', async () => {
  const { caller, callee } = await call('raft-client-1', 2);
  links.isolate(1);
  caller.socket.destroy();
  await letBytesTravel();
  expect(callee.socket.readableEnded).toBe(false);

  links.heal(1);
  await once(callee.socket, 'close');
});

test("a stall holds the answer to the follower's pending fetch, and no other traffic", async () => {
  const fetch = await call('broker-1-fetcher-0', 2);
  const others = [await call('1', 1000), await call('broker-2-fetcher-0', 1)];
  links.stallReplication(1);
  for (const { callee } of [fetch, ...others]) callee.socket.write('answer');
  await letBytesTravel();
  expect([fetch, ...others].map(({ caller }) => caller.heard)).toEqual(['', 'answer', 'answer']);

  links.heal(1);
  await eventually(() => expect(fetch.caller.heard).toBe('answer'));
});

test.each(['stallReplication', 'isolate'])(
  'after %s, records held from a leader that died never arrive',
  async (fault) => {
    const { caller, callee } = await call('broker-1-fetcher-0', 2);
    links[fault](1);
    callee.socket.end('records');
    await letBytesTravel();
    links.heal(1);
    await eventually(() => expect(caller.socket.closed).toBe(true));
    expect(caller.heard).toBe('');
  },
);

test('a call to a node that is down is hung up on', async () => {
  const unused = await reservePort();
  onTestFinished(unused.release);
  const port = await links.relayTo(2, { host: '127.0.0.1', port: unused.port });
  const { socket } = watch(connect(port, '127.0.0.1'));
  await eventually(() => expect(socket.closed).toBe(true));
});

test('what a crashed leader had sent stays lost, though its follower is healed before its socket closes', async () => {
  const { caller, callee } = await call('broker-2-fetcher-0', 1);
  links.stallReplication(2);
  callee.socket.write('records');
  await letBytesTravel();
  links.nodeCrashed(1);
  links.heal(2);
  await once(caller.socket, 'close');
  expect(caller.heard).toBe('');
});
