import { explore } from 'kafka-double';
import { expect, test } from 'vitest';

test("a scenario's file is run by workers", async () => {
  const topics = { orders: {}, invoices: {} };
  const report = await explore(new URL('scenario.mjs', import.meta.url), { topics, faults: ['crash'] });
  expect(report).toMatchObject({ exhaustive: true });
});
