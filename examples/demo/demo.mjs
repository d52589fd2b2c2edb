import assert from 'node:assert/strict';
import { styleText } from 'node:util';
import { ExplorationError, explore } from 'kafka-double';

const ORDERS = ['ada', 'bob', 'eve'];
const options = { target: 'double', topics: { orders: {}, invoices: {} } };

const say = (label, text) => console.log(`  ${label.padEnd(10)}${text}`);
const paint = (style, text) => (process.stdout.isTTY ? styleText(style, text) : text);

async function billsEachOrderOnce(kafka) {
  await kafka.topic('orders').append(ORDERS.map((key) => ({ key, value: { total: 5 } })));
  kafka.run(new URL('./billing/main.mjs', import.meta.url), { name: 'billing' });
  await kafka.group('billing').ready();
  await kafka.settle();
  const invoices = (await kafka.topic('invoices').records()).map(({ key }) => key).join(' ');
  if (invoices !== ORDERS.join(' ')) throw new Error(invoices);
}

/** Explores, shows the failure, and gives it. */
async function findFailure(title, replay) {
  console.log(`\n${paint('bold', title)}`);
  const start = performance.now();
  const error = await explore(billsEachOrderOnce, { ...options, replay }).catch((thrown) => thrown);
  assert.ok(error instanceof ExplorationError, error instanceof Error ? error : 'The bug should have been found');
  const { runs, failures } = error.report;
  say('runs', `${runs} in ${Math.round(performance.now() - start)} ms`);
  say('fault', failures[0].faults.join(', '));
  say('orders', ORDERS.join(' '));
  say('invoices', `${failures[0].error.message}  ${paint('red', '✗ billed twice')}`);
  return failures[0];
}

const found = await findFailure('Exploring a kafkajs service, started from examples/demo/billing/main.mjs');
assert.equal(found.error.message, 'ada ada bob eve');
say('token', found.replay);

const replayed = await findFailure('Replaying that token', found.replay);
assert.deepEqual([replayed.faults, replayed.error.message], [found.faults, found.error.message]);
console.log(
  '\nThe service keeps the orders that it has billed in a Set (billing/orders.mjs), and a crash empties it.\n',
);
