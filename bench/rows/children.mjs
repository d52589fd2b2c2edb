import { join } from 'node:path';
import { expect } from 'expect';
import { explore } from 'kafka-double';
import { matchers } from 'kafka-double/matchers';
import { inFreshProcess } from '../support/fresh-process.mjs';
import { atMost } from '../support/goals.mjs';

expect.extend(matchers);

const APP = join(import.meta.dirname, '..', 'support', 'confluent-billing.cjs');

/** From the start of its process. */
export async function timeExploration(clock) {
  const scenario = async (kafka) => {
    const orders = kafka.topic('orders');
    await orders.append(['a', 'b'].map((key) => ({ key, value: { total: 5 } })));
    kafka.run(APP, { env: { KAFKA_DOUBLE_CHILD_CLOCK: clock } });
    await expect(orders).toBeDeliveredAtLeastOnce(kafka.topic('invoices'));
  };
  const { runs } = await explore(scenario, {
    target: 'double',
    topics: { orders: {}, invoices: {} },
    faults: ['crash'],
  });
  return { seconds: performance.now() / 1000, runs };
}

export async function measure() {
  const time = (clock) => inFreshProcess(new URL(import.meta.url), 'timeExploration', clock);
  const [fast, real] = [await time('on'), await time('off')];
  const ratio = real.seconds / fast.seconds;
  const work = `A crash exploration on Confluent's client, ${fast.runs} runs`;
  return [
    atMost(30, { work, unit: 's', values: { double: fast.seconds } }),
    { work: `The same in real time, ${real.runs} runs`, unit: 's', values: { double: real.seconds } },
    {
      work: 'Real time over the clock',
      unit: 'times',
      values: { double: ratio },
      goal: 'at least 10',
      isMet: ratio >= 10,
    },
  ];
}
