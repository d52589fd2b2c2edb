import { expect, test } from 'vitest';
import { explore } from '../../../src/index.js';
import { copying, failureOf, service, TOPICS } from '../support/scenarios.js';

/** The service copies `orders` to `invoices`. */
const exploring = (inputs, options?) =>
  explore(
    async (kafka) => {
      for (const topic of inputs) await kafka.topic(topic).append({ key: 'a', value: 5 });
      kafka.run(service(copying), { name: 'billing' });
    },
    {
      topics: { ...TOPICS, odrers: {} },
      expect: 'at-least-once',
      faults: ['crash'],
      only: { operation: 'Produce' },
      ...options,
    },
  );

const UNREAD = 'The app never reads the input in topic odrers. It reads orders.';

test('input that the app never reads is named as the reason that it has no effect', async () => {
  const { message } = await failureOf(exploring(['odrers']));
  expect(message).toMatch(/^The app has no effect to compare/);
  expect(message).toContain(UNREAD);
});

test('beside input that it reads, that is no pass unless the topic is ignored', async () => {
  const { message, report } = await failureOf(exploring(['orders', 'odrers']));
  expect(message).toContain(UNREAD);
  expect(report.caveats).toContain(message);
  expect(await exploring(['orders', 'odrers'], { ignore: ['odrers'] })).toMatchObject({ failures: [] });
});

test('earlier records in a topic that it writes to are no input', async () => {
  expect(await exploring(['orders', 'invoices'])).toMatchObject({ failures: [] });
});
