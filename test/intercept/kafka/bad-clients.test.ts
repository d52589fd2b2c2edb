import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { subjectOf } from '../../../src/api/handles/subjects.js';
import { ClientConnection, READ_AHEAD_BYTES } from '../../../src/intercept/kafka/client-connection.js';
import { FrameSplitter } from '../../../src/intercept/kafka/frame-splitter.js';
import { handlers } from '../../../src/kafka/broker/handlers/index.js';
import { createRequest } from '../../../src/kafka/protocol/apis.js';
import { encodeRequest } from '../../../src/kafka/protocol/frames.js';
import { cluster } from '../../api/support/cluster.js';

const MIB = 2 ** 20;
const frame = (api, body, version, correlationId = 0) =>
  encodeRequest(createRequest(api, body, { version, correlationId }));
const API_VERSIONS = frame('ApiVersions', {}, 0);
const FETCH_ALL = { maxBytes: MIB, topics: [{ topic: 'big', partitions: [{ partitionMaxBytes: MIB }] }] };

/** A socket that reads nothing until it is told to, and the cluster's end of it. */
async function dial({ isInMemory, tls }) {
  const kafka = await cluster({ topics: { big: {} }, security: { tls } });
  await kafka.topic('big').append([{ value: Buffer.alloc(MIB / 2) }]);
  const open = async ({ brokers, clientSettings }) => {
    const [host, port] = brokers[0].split(':');
    const socket = (tls ? connectTls : connect)({ host, port: Number(port), ...clientSettings().kafkajs.ssl });
    await once(socket, tls ? 'secureConnect' : 'connect');
    return socket.on('error', () => {});
  };
  const resume = vi.spyOn(ClientConnection.prototype, 'resume');
  const socket = await (isInMemory ? kafka.run(open).result() : open(kafka));
  onTestFinished(() => socket.destroy());
  // In memory a wait moves the clock. Over TCP only real time is needed.
  const until = (check) => (isInMemory ? kafka.until(check) : vi.waitUntil(check, { timeout: 100_000, interval: 5 }));
  socket.write(API_VERSIONS);
  await until(() => socket.read() !== null);
  const [connection] = resume.mock.contexts;
  resume.mockRestore();
  return { kafka, socket, connection, until };
}

function collectAnswers(socket) {
  const splitter = new FrameSplitter(100 * MIB);
  const ids = [];
  socket.on('data', (chunk) => {
    splitter.push(chunk);
    for (let next = splitter.next(); next; next = splitter.next()) ids.push(next.readInt32BE(4));
  });
  return ids;
}

const upTo = (count) => Array.from({ length: count }, (_, index) => index);

describe.for([
  { name: 'over TCP', isInMemory: false, tls: false },
  { name: 'over TLS', isInMemory: false, tls: true },
  { name: 'in memory', isInMemory: true, tls: false },
  { name: 'in memory with TLS', isInMemory: true, tls: true },
])('$name', (transport) => {
  test.for(['stays', 'half-closes'])('a client that asks for 100 MiB and %s gets it as it reads', async (then) => {
    const { kafka, socket, connection, until } = await dial(transport);
    const served = () => subjectOf(kafka.group('any')).context.runtime.history.requests('Fetch').length;
    socket.write(Buffer.concat(upTo(200).map((id) => frame('Fetch', FETCH_ALL, 4, id))));
    if (then === 'half-closes') socket.end();
    await until(() => served() > 0 && connection.isOpen === (then === 'stays'));
    await kafka.clock.advance(1000);
    // The kernel's buffers take a few.
    expect(served()).toBeLessThan(transport.isInMemory ? 5 : 100);

    const ids = collectAnswers(socket);
    await until(() => ids.length === 200);
    expect(ids).toEqual(upTo(200));
  });

  test('what is sent behind a held request stays with the client until that is answered', async () => {
    const { kafka, socket, connection, until } = await dial(transport);
    const held = kafka.onRequest('Metadata').hold();
    const ids = collectAnswers(socket);
    socket.write(frame('Metadata', { topics: [] }, 1));
    const padded = frame('SaslAuthenticate', { authBytes: Buffer.alloc(MIB / 4) }, 0, 1);
    let sent = 0;
    const send = () => {
      while (sent < 200) {
        sent++;
        if (!socket.write(padded)) return;
      }
    };
    socket.on('drain', send);
    send();
    await until(() => connection.splitter.bufferedBytes >= READ_AHEAD_BYTES);
    await kafka.clock.advance(1000);
    expect(connection.splitter.bufferedBytes).toBeLessThan(3 * READ_AHEAD_BYTES);
    expect(sent).toBeLessThan(200);

    await held.release();
    await until(() => ids.length === 201);
  });

  test("a handler's bug closes that connection, and fails the test", async () => {
    const { kafka, socket } = await dial(transport);
    const bug = new TypeError('a bug');
    vi.spyOn(handlers, 'Metadata').mockImplementationOnce(() => {
      throw bug;
    });
    onTestFinished(() => vi.restoreAllMocks());
    socket.write(frame('Metadata', { topics: [] }, 1));
    const cut = await vi.waitUntil(() => kafka.history().find(({ change }) => change === 'cut'), { timeout: 100_000 });
    expect(cut.reason).toBe('a bug in kafka-double: TypeError: a bug');
    await expect(kafka.stop()).rejects.toBe(bug);
  });
});

test.for([
  ['a task', (clock, task) => clock.defer(task)],
  ['a timer', (clock, task) => clock.after(0, task)],
])('a bug in %s closes the connections that wait for an answer, and no other', async ([, later]) => {
  const { kafka, socket, until } = await dial({ isInMemory: false, tls: false });
  const bystander = connect(socket.remotePort, socket.remoteAddress).on('error', () => {});
  onTestFinished(() => bystander.destroy());
  const ids = collectAnswers(bystander);
  bystander.write(API_VERSIONS);
  await until(() => ids.length === 1);

  const bug = new TypeError('a bug');
  vi.spyOn(handlers, 'Metadata').mockImplementationOnce((_, { broker }) =>
    later(broker.clock, () => {
      throw bug;
    }),
  );
  onTestFinished(() => vi.restoreAllMocks());
  socket.write(frame('Metadata', { topics: [] }, 1));
  await once(socket.resume(), 'close');
  expect(kafka.history().filter(({ change }) => change === 'cut')).toMatchObject([
    { reason: 'a bug in kafka-double: TypeError: a bug' },
  ]);
  bystander.write(API_VERSIONS);
  await until(() => ids.length === 2);
  await expect(kafka.stop()).rejects.toBe(bug);
});

test('what a crashed process had sent is served, though nobody reads the answers', async () => {
  const kafka = await cluster({ topics: { big: {} } });
  await kafka.topic('big').append([{ value: Buffer.alloc(MIB / 2) }]);
  const served = () => subjectOf(kafka.group('any')).context.runtime.history.requests('Fetch').length;
  const app = kafka.run(({ brokers }) => {
    const [host, port] = brokers[0].split(':');
    connect(Number(port), host).write(Buffer.concat(Array(20).fill(frame('Fetch', FETCH_ALL, 4))));
  });
  await kafka.until(() => served() > 0);
  expect(served()).toBeLessThan(20);
  await app.crash();
  await kafka.until(() => served() === 20);
});

describe('the frame splitter', () => {
  test('allocates nothing for a size that is only claimed', () => {
    const before = process.memoryUsage().arrayBuffers;
    const splitters = upTo(100).map(() => new FrameSplitter(100 * MIB));
    for (const splitter of splitters) splitter.push(Buffer.from('0600000000', 'hex'));
    expect(splitters.filter((splitter) => splitter.next())).toEqual([]);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(MIB);
  });

  test('does not keep an object for each byte of a frame that trickles in', () => {
    const whole = frame('SaslAuthenticate', { authBytes: Buffer.alloc(100_000, 'abc') }, 0);
    const splitter = new FrameSplitter(MIB);
    for (const byte of whole) splitter.push(Buffer.of(byte));
    expect(splitter.chunks.length).toBeLessThan(1200);
    expect(splitter.next().equals(whole)).toBe(true);
  });
});
