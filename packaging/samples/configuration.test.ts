import { expect, test } from 'vitest';

test('is accepted', async () => {
  // SAMPLE docs/reference/configuration.md#configuration
  expect(kafka.history()).toContainEqual(expect.objectContaining({ type: 'topic', topic: 'orders' }));
});
