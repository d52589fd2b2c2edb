import { expect } from 'expect';
import { placeFiveOrders, startBilling, timeTest } from '../support/billing.mjs';
import { atMost } from '../support/goals.mjs';

async function crashRestartDrain(kafka) {
  const { orders, invoices } = await placeFiveOrders(kafka);
  const crash = kafka.onRequest('Produce', { skip: 2 }).crash();
  const billing = kafka.run(startBilling);
  await crash.reached();
  await billing.restart();
  await expect(orders).toBeDeliveredAtLeastOnce(invoices);
}

export async function measure(names) {
  const { first, warm } = await timeTest(names, crashRestartDrain);
  return [
    atMost(15, { work: 'Five records with a crash and its 30 s session, first 100 runs', unit: 'ms', values: first }),
    atMost(8, { work: 'The same, warm', unit: 'ms', values: warm }),
  ];
}
