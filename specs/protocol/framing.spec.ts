import { describe, expect } from 'vitest';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';

const SOFTWARE = { clientSoftwareName: 'raw', clientSoftwareVersion: '1' };

function sized(message, size = message.length) {
  const sizeField = Buffer.alloc(4);
  sizeField.writeInt32BE(size);
  return Buffer.concat([sizeField, message]);
}

function withInt16(frame, at, value) {
  const changed = Buffer.from(frame);
  changed.writeInt16BE(value, at);
  return changed;
}

const metadata = (connection) => connection.frame('Metadata', { topics: [{ name: 'abcdef' }] }, 1);

const BAD_FRAMES = {
  'a negative size': () => sized(Buffer.alloc(8), -1),
  'a size above socket.request.max.bytes': () => sized(Buffer.alloc(8), 104_857_601),
  'an empty frame': () => sized(Buffer.alloc(0)),
  'a header that ends early': (connection) => sized(metadata(connection).subarray(4, 9)),
  'a body that ends early': (connection) => sized(metadata(connection).subarray(4, -3)),
  'an unknown API key': (connection) => withInt16(metadata(connection), 4, 999),
  'an API that was removed': (connection) => withInt16(metadata(connection), 4, 4),
  'a version that is too new': (connection) => withInt16(metadata(connection), 6, 99),
  'a negative version': (connection) => withInt16(metadata(connection), 6, -1),
  'an API of the controller': (connection) => connection.frame('BrokerHeartbeat', {}),
  'a version that is not stable yet': (connection) => connection.frame('InitProducerId', {}, 6),
  'an array that claims two billion items': (connection) => {
    const frame = metadata(connection);
    frame.writeInt32BE(2 ** 31 - 1, frame.length - 12);
    return frame;
  },
  'null in a field that cannot be null': (connection) => {
    const frame = connection.frame('Metadata', { topics: [{ name: '' }] }, 1);
    return withInt16(frame, frame.length - 2, -1);
  },
  'an HTTP request': () => Buffer.from('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n'),
};

describe.concurrent('frames', () => {
  test.for(Object.keys(BAD_FRAMES))('%s closes that connection only', async (kind, { raw, needs }) => {
    // These bytes are not read on their way, and a careless broker allocates what they claim.
    if (kind.includes('two billion')) needs.disposableCluster();
    const [bystander, offender] = [await raw.connect(), await raw.connect()];
    const answer = offender.nextFrame();
    answer.catch(() => {});
    offender.write(BAD_FRAMES[kind](offender));
    await offender.closed();
    await expect(answer).rejects.toThrow('closed');
    expect((await bystander.call('ApiVersions', SOFTWARE)).errorCode).toBe(Errors.NONE);
  });

  test('a frame that is cut off by a hang-up is not applied', async ({ kafka, raw, name }) => {
    const [bystander, offender] = [await raw.connect(), await raw.connect()];
    const topic = { name: name('half'), numPartitions: 1, replicationFactor: 1 };
    offender.write(offender.frame('CreateTopics', { topics: [topic] }).subarray(0, -1));
    offender.end();
    await offender.closed();
    const { topics } = await bystander.call('CreateTopics', { topics: [topic] });
    expect(topics[0].errorCode).toBe(Errors.NONE);
    await kafka.until(() => kafka.topic(topic.name).records());
  });

  test('a request may arrive a byte at a time', async ({ kafka, raw }) => {
    const connection = await raw.connect();
    const answer = connection.nextFrame();
    for (const byte of connection.frame('ApiVersions', {}, 0, 7)) {
      connection.write(Buffer.of(byte));
      await kafka.clock.advance(1);
    }
    expect((await kafka.wait(answer)).readInt32BE(4)).toBe(7);
  });

  test('requests sent at once are answered in order, whatever their correlation ids', async ({ kafka, raw }) => {
    const connection = await raw.connect();
    const ids = [5, 5, -1, 2 ** 31 - 1, -(2 ** 31), 0];
    const answers = Promise.all(ids.map(() => connection.nextFrame()));
    connection.write(Buffer.concat(ids.map((id) => connection.frame('ApiVersions', {}, 0, id))));
    expect((await kafka.wait(answers)).map((frame) => frame.readInt32BE(4))).toEqual(ids);
  });

  test('bytes after the end of a request are ignored', async ({ kafka, raw }) => {
    const connection = await raw.connect();
    const answer = connection.nextFrame();
    connection.write(sized(Buffer.concat([connection.frame('ApiVersions', {}, 0, 9).subarray(4), Buffer.alloc(3)])));
    const frame = await kafka.wait(answer);
    expect([frame.readInt32BE(4), frame.readInt16BE(8)]).toEqual([9, Errors.NONE]);
  });

  test('Produce version 2 closes the connection, although it is advertised', async ({ raw }) => {
    const connection = await raw.connect();
    const { apiKeys } = await connection.call('ApiVersions', SOFTWARE);
    expect(apiKeys).toContainEqual({ apiKey: 0, minVersion: 0, maxVersion: 13 });
    connection.write(withInt16(connection.frame('Produce', { acks: 1 }, 3), 6, 2));
    await connection.closed();
    expect(connection.isOpen).toBe(false);
  });
});
