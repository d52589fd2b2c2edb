import { expect } from 'expect';
import { explore } from 'kafka-double';
import { startBilling } from '../support/billing.mjs';
import { inFreshProcess } from '../support/fresh-process.mjs';

const COUNTS = [5, 50, 500];

/** From the start of its process. The app delivers at least once, so a claim of exactly once has a finding. */
export async function timeExploration({ count, matcher }) {
  const scenario = async (kafka) => {
    const orders = kafka.topic('orders');
    await orders.append(Array.from({ length: count }, (_, index) => ({ key: `order-${index}`, value: { total: 5 } })));
    kafka.run(startBilling);
    await expect(orders)[matcher](kafka.topic('invoices'));
  };
  const report = await explore(scenario, { target: 'double', topics: { orders: {}, invoices: {} } }).catch(
    (error) => error.report,
  );
  if (report.findings.length !== Number(matcher === 'toBeDeliveredExactlyOnce'))
    throw new Error(`It found: ${report.findings[0]?.summary}`);
  return { seconds: performance.now() / 1000, runs: report.runs };
}

export async function measure() {
  process.env.KAFKA_DOUBLE_TIMELINES = 'off';
  const figures = [];
  for (const count of COUNTS) {
    for (const [what, matcher] of [
      ['The first finding', 'toBeDeliveredExactlyOnce'],
      ['A full exploration', 'toBeDeliveredAtLeastOnce'],
    ]) {
      const { seconds, runs } = await inFreshProcess(new URL(import.meta.url), 'timeExploration', { count, matcher });
      figures.push({ work: `${what} with ${count} records, ${runs} runs`, unit: 's', values: { double: seconds } });
    }
  }
  return figures;
}
