import { expect, test, vi } from 'vitest';

test("prints the second listener's addresses", async () => {
  const console = { log: vi.fn() };
  // SAMPLE docs/reference/security.md#listeners
  const [[partners]] = console.log.mock.calls;
  expect(new Set([...partners, ...kafka.brokers]).size).toBe(6);
});
