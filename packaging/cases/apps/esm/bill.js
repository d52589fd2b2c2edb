import { crashPoint } from 'kafka-double';

let billed = 0;

export async function bill(producer, key, handled) {
  globalThis.totals ??= { invoices: 0 };
  const value = `${handled} ${++billed} ${++globalThis.totals.invoices}`;
  await producer.send({ topic: 'invoices', messages: [{ key, value }] });
  await crashPoint('billed');
}
