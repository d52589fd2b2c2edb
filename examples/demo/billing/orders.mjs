import { producer } from './kafka.mjs';

// The bug: this guards against an order that comes again, but a crash empties it, and a crash is when orders come again.
const billed = new Set();

/** Writes one invoice for each order. */
export async function bill({ key, value }) {
  if (billed.has(String(key))) return;
  await producer.send({ topic: 'invoices', messages: [{ key, value }] });
  billed.add(String(key));
}
