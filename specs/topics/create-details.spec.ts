import { describe, expect } from 'vitest';
import { ZERO_UUID } from '../../src/kafka/protocol/tables.js';
import { errorName } from '../support/raw-client.js';
import { test } from '../support/test.js';

async function create(raw, topics, validateOnly = false) {
  const complete = topics.map((topic) => ({ numPartitions: 1, replicationFactor: 1, ...topic }));
  const response = await (await raw.connect()).call('CreateTopics', {
    topics: complete,
    validateOnly,
    timeoutMs: 30_000,
  });
  return response.topics.map((topic) => ({ ...topic, error: errorName(topic.errorCode) }));
}

describe.concurrent('CreateTopics', () => {
  test('gives an id even to a topic that it only validates', async ({ raw, name }) => {
    const [{ error, topicId }] = await create(raw, [{ name: name('orders') }], true);
    expect(error).toBe('NONE');
    expect(topicId).not.toBe(ZERO_UUID);
  });

  test('spells a setting as the request did', async ({ raw, name }) => {
    const setting = { name: 'min.cleanable.dirty.ratio', value: '.25' };
    const [{ configs }] = await create(raw, [{ name: name('orders'), configs: [setting] }], true);
    expect(configs).toContainEqual(expect.objectContaining(setting));
  });

  test('sees no collision between the names of one request', async ({ raw, name }) => {
    const [first, second, third] = ['a.b.c', 'a_b.c', 'a_b_c'].map((start) => ({ name: name(start) }));
    expect(await create(raw, [first, second])).toMatchObject([{ error: 'NONE' }, { error: 'NONE' }]);
    expect(await create(raw, [first])).toMatchObject([{ error: 'TOPIC_ALREADY_EXISTS' }]);
    await (await raw.connect()).call('DeleteTopics', { topics: [second], timeoutMs: 30_000 });
    expect(await create(raw, [third])).toMatchObject([{ error: 'INVALID_TOPIC_EXCEPTION' }]);
  });
});
