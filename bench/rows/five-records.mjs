import { expect } from 'expect';
import { placeFiveOrders, startBilling, timeTest } from '../support/billing.mjs';
import { atMost } from '../support/goals.mjs';

async function billFiveOrders(kafka) {
  const { orders, invoices } = await placeFiveOrders(kafka);
  kafka.run(startBilling);
  await expect(orders).toBeDeliveredExactlyOnce(invoices);
}

export async function measure(names) {
  const { warm: values } = await timeTest(names, billFiveOrders);
  return [atMost(10, { work: 'Five records through an app, with a matcher', unit: 'ms', values })];
}
