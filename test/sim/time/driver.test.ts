import { expect, onTestFinished, test, vi } from 'vitest';
import { Driver } from '../../../src/sim/time/driver.js';
import { manualTime } from '../../../src/sim/time/time-source.js';
import { passTime } from '../../../src/sim/waits/span.js';

const owner = { name: 'billing' };
const turn = () => new Promise(setImmediate);

function start(chooser) {
  const fail = (error) => driver.demands.abortAll(error);
  const workload = {
    reap: () => false,
    hasActiveRealTimeClient: () => false,
    hasChildOnClock: () => false,
    fail,
    failByBug: fail,
  };
  const driver = new Driver(manualTime(0), workload, chooser);
  onTestFinished(() => driver.stop());
  return driver;
}

test('moves for a message, but for a timer only on demand', async () => {
  const driver = start();
  const fired = [];
  driver.clock.after(50, () => fired.push('timer'));
  await new Promise((resolve) => driver.clock.afterRoundTrip(resolve));
  await turn();
  expect([fired, driver.clock.now()]).toEqual([[], 1]);
  await passTime(driver, { mover: 'wait', until: 80 });
  expect([fired, driver.clock.now()]).toEqual([['timer'], 80]);
});

test('fires nothing while a load holds it, not even what is due', async () => {
  const driver = start();
  const fire = vi.fn();
  const release = driver.holds.acquire({ owner, kind: 'load', name: 'its modules' });
  driver.clock.after(0, fire);
  const passed = passTime(driver, { mover: 'advance', until: 3_600_000 });
  for (let count = 0; count < 20; count++) await turn();
  expect([fire.mock.calls.length, driver.clock.now()]).toEqual([0, 0]);
  release();
  await passed;
  expect([fire.mock.calls.length, driver.clock.now()]).toEqual([1, 3_600_000]);
});

test('beside background work goes no faster than real time, and skips once that has ended', async () => {
  const driver = start();
  const startedAt = performance.now();
  const release = driver.holds.acquire({ owner, kind: 'background', name: 'its child' });
  const leads = [];
  for (const delayMs of [20, 40, 60])
    driver.clock.after(delayMs, () => leads.push(delayMs - (performance.now() - startedAt)));
  driver.clock.after(60, release);
  await passTime(driver, { mover: 'wait', until: 86_400_000 });
  expect(leads.map((lead) => lead <= 0)).toEqual([true, true, true]);
});

test('fails on work that does not end, and names it', async () => {
  const driver = start();
  let now = 0;
  driver.stopwatch.read = () => (now += 10_000);
  driver.holds.acquire({ owner, kind: 'work', name: 'the answer to POST /charges' });
  await expect(passTime(driver, { mover: 'advance', until: 86_400_000 })).rejects.toThrow(
    'billing is waiting for the answer to POST /charges, after 1m of real time',
  );
});

test('asks its chooser', async () => {
  const driver = start((candidates) => candidates.at(-1));
  const fired = [];
  for (const name of ['a', 'b']) driver.clock.schedule({ owner: name, kind: 'timer' }, 5, () => fired.push(name));
  await passTime(driver, { mover: 'wait', until: 5 });
  expect(fired).toEqual(['b', 'a']);
});
