import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect } from 'vitest';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { encodeRequest } from '../../src/kafka/protocol/frames.js';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';

const LONGEST = 'a'.repeat(0x7fff);
const newTopic = (name, numPartitions) => ({ name, numPartitions, replicationFactor: 1 });

describe.concurrent('requests that ask for too much', () => {
  test('a topic cannot have two billion partitions', async ({ raw, name }) => {
    const connection = await raw.connect();
    const { topics } = await connection.call('CreateTopics', { topics: [newTopic(name('huge'), 2 ** 31 - 1)] });
    expect(topics[0].errorCode).toBe(Errors.POLICY_VIOLATION);
  });

  test('the limit of 10,000 new partitions is for the whole request', async ({ raw, name }) => {
    const connection = await raw.connect();
    const topics = [newTopic(name('one'), 1), newTopic(name('two'), 5000), newTopic(name('three'), 5000)];
    const answer = await connection.call('CreateTopics', { topics, validateOnly: true });
    expect(answer.topics.map(({ errorCode }) => errorCode)).toEqual(Array(3).fill(Errors.POLICY_VIOLATION));
  });

  test('a name as long as the protocol allows is answered', async ({ raw }) => {
    const connection = await raw.connect();
    const { topics } = await connection.call('Metadata', { topics: [{ name: LONGEST }] });
    expect(topics).toMatchObject([{ name: LONGEST, errorCode: Errors.INVALID_TOPIC_EXCEPTION }]);
  });
});

test('500 connections are served at once', async ({ kafka, needs }) => {
  needs.disposableCluster();
  const [host, port] = kafka.brokers[0].split(':');
  const ids = Array.from({ length: 500 }, (_, id) => id);
  const sockets = [];
  try {
    // In turn, since a broker's backlog of connections that it has yet to accept is short.
    for (const id of ids) {
      sockets.push(connect(Number(port), host));
      await once(sockets[id], 'connect');
      await ask(sockets[id], id);
    }
    expect(await Promise.all(sockets.map((socket, id) => ask(socket, id)))).toEqual(ids);
  } finally {
    for (const socket of sockets) socket.destroy();
  }
});

async function ask(socket, correlationId) {
  socket.write(encodeRequest(createRequest('Metadata', { topics: [] }, { correlationId })));
  let answer = Buffer.alloc(0);
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    answer = Buffer.concat([answer, chunk]);
    if (answer.length >= 4 && answer.length === 4 + answer.readInt32BE()) break;
  }
  return answer.readInt32BE(4);
}
