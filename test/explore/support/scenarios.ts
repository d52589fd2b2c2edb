import { expect, onTestFinished, vi } from 'vitest';
import '../../../matchers/runners/vitest.mjs';
import { kafkajs } from '../../api/support/cluster.js';

export const TOPICS = { orders: {}, invoices: {} };

export const failureOf = (exploration) =>
  exploration.then(
    () => expect.unreachable('it passed'),
    (error) => error,
  );

/** A kafkajs service that reads `orders`. `setUp` is called at each start, and gives the handler. */
export const service =
  (setUp, { topics = ['orders'], exitsOnCrash = true } = {}) =>
  async ({ brokers }) => {
    const client = kafkajs(brokers);
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    if (exitsOnCrash) consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || process.exit(1));
    const send = ({ key, value }, topic = 'invoices') => producer.send({ topic, messages: [{ key, value }] });
    const handle = setUp({ send, consumer });
    await producer.connect();
    await consumer.subscribe({ topics, fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message, topic }) => void (await handle(message, topic)) });
  };

export const copying =
  ({ send }) =>
  (message) =>
    send(message);

export const billing =
  (app, { keys = ['a'], matcher = 'toBeDeliveredAtLeastOnce' } = {}) =>
  async (kafka) => {
    await kafka.topic('orders').append(keys.map((key) => ({ key, value: { total: 5 } })));
    kafka.run(app, { name: 'billing' });
    await expect(kafka.topic('orders'))[matcher](kafka.topic('invoices'));
  };

/** Options that replay faults as a token writes them. */
export const replaying = (faults, topics = TOPICS) => ({ topics, replay: `kd2:abc123:0::${faults}` });

/** What is printed with `console.warn` from now on, but for progress. */
export function warnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return () => warn.mock.calls.flat().filter((line) => !line.includes('explored'));
}
