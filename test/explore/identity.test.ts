import { runInThisContext } from 'node:vm';
import { expect, test } from 'vitest';
import { explorationId } from '../../src/explore/identity.js';

function idOf(source, filename) {
  const entry = (scenario) => explorationId(scenario, entry);
  return runInThisContext(`(entry) => entry(${source})`, { filename })(entry);
}

const SCENARIO = "async (kafka) => kafka.topic('orders')";

test('an exploration keeps its id on another machine and through a compiler', () => {
  const compiled = 'async function (k) { /* "note" */ return k.topic("orders"); }';
  expect(idOf(compiled, 'C:\\my (new) app.v2\\dist\\billing.test.js')).toBe(idOf(SCENARIO, '/app/billing.test.ts'));
});

test('an exploration differs from one with other strings, and from its twin in another file', () => {
  const id = idOf(SCENARIO, '/app/billing.test.ts');
  expect(idOf(SCENARIO.replace('orders', 'refunds'), '/app/billing.test.ts')).not.toBe(id);
  expect(idOf(SCENARIO, '/app/shipping.test.ts')).not.toBe(id);
});
