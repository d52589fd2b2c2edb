import sinon from 'sinon';
import { expect, test, vi } from 'vitest';
import { crashPoint } from '../src/index.js';
import { cluster, copier } from '../test/api/support/cluster.js';
import './runners/vitest.mjs';

test.for([
  ['a sinon spy', sinon.spy],
  ['a Vitest mock', vi.fn],
])('%s can be the sink, and the place where the app crashes', async ([, spyOn]) => {
  const kafka = await cluster({ topics: { orders: {}, invoices: {} } });
  const orders = kafka.topic('orders');
  await orders.append([...'ab'].map((key) => ({ key, value: 1 })));
  const charge = spyOn(() => crashPoint('charged'));
  const crash = kafka.onPoint('charged').crash();
  const billing = kafka.run(copier(charge));
  await crash.reached();
  await billing.restart();

  await expect(orders).toBeDeliveredAtLeastOnce(charge);
  await expect(expect(orders).toBeDeliveredExactlyOnce(charge)).rejects.toThrow("'a' 2 times: call 1, call 2");
});
