import { expect, test, vi } from 'vitest';

test('prints the setting', async () => {
  const console = { log: vi.fn() };
  // SAMPLE docs/reference/brokers.md#the-metadata-log
  expect(console.log).toHaveBeenCalledWith([
    { type: 'ConfigRecord', resourceType: 2, resourceName: 'orders', name: 'retention.ms', value: '60000' },
  ]);
});
