import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cluster, copier, keysOf } from '../../api/support/cluster.js';
import { runInNode } from './support/plain-node.js';

const ORDERS = [
  ['import', 'start'],
  ['import', 'result'],
  ['import', 'end'],
  ['start', 'stop'],
  ['run', 'end'],
  ['result', 'stop'],
  ['stop', 'end'],
];

describe.for(['sinon', 'node:test'])('the fake timers of %s', (library) => {
  test.for(ORDERS)('work from before "%s" to before "%s"', async ([on, off]) => {
    expect(await runInNode('fake-timer-orders.cjs', [library, on, off])).toEqual({
      missedFakes: [],
      app: { elapsed: [3000, 3000, 3000], year: 2040, isOrdinary: true },
      after: { isReal: true, accessors: [] },
    });
  });
});

test("Vitest's fake timers may fake microtasks and every clock too", async () => {
  onTestFinished(() => void vi.useRealTimers());
  const before = [setTimeout, Date, process.nextTick, process.hrtime, queueMicrotask, performance];
  vi.useFakeTimers({ now: 0, toFake: ['setTimeout', 'Date', 'hrtime', 'queueMicrotask', 'performance'] });
  const fakes = [setTimeout, Date, queueMicrotask];
  const kafka = await cluster({ now: Date.UTC(2030, 0), topics: { orders: {}, invoices: {} } });
  await kafka.topic('orders').append({ key: 'a', value: '' });
  kafka.run(copier());
  await kafka.settle();
  expect([await keysOf(kafka.topic('invoices')), Date.now()]).toEqual([['a'], 0]);
  expect([setTimeout, Date, queueMicrotask]).toEqual(fakes);
  await kafka.stop();
  vi.useRealTimers();
  expect([setTimeout, Date, process.nextTick, process.hrtime, queueMicrotask, performance]).toEqual(before);
});
