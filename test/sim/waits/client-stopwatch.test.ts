import { expect, test } from 'vitest';
import { ClientStopwatch } from '../../../src/sim/waits/client-stopwatch.js';

/** A process in real time, which has just sent and been answered each of `apis`. */
function after(...apis) {
  let now = 0;
  const stopwatch = new ClientStopwatch({ read: () => now });
  const link = { incarnation: {}, isOpen: true, owner: { presence: 'connected' } };
  const send = (api) => stopwatch.requested(link, { api, body: {} });
  for (const api of apis) {
    send(api);
    stopwatch.responded(link, { api });
  }
  /** How much of so long a silence counts. */
  const counted = (ms) => {
    const before = stopwatch.read();
    for (const end = now + ms; now < end; stopwatch.read()) now += 50;
    return stopwatch.read() - before;
  };
  return { link, send, counted };
}

test('stands still while a member that was fetching is silent', () => {
  expect(after('Heartbeat', 'Fetch').counted(10_000)).toBe(250);
});

test('allows a member that does not fetch the time between two heartbeats', () => {
  expect(after('Heartbeat').counted(10_000)).toBe(5500);
});

test('runs again for a member that has been silent for a minute', () => {
  const { counted } = after('Heartbeat', 'Fetch');
  counted(60_000);
  expect(counted(1000)).toBe(1000);
});

test('runs while a process waits for the cluster, is paused, or is in no group', () => {
  const [waiting, paused] = [after('Heartbeat'), after('Heartbeat', 'Fetch')];
  waiting.send('Fetch');
  paused.link.owner.presence = 'simulated';
  for (const { counted } of [waiting, paused, after('Fetch'), after('Heartbeat', 'Fetch', 'LeaveGroup')])
    expect(counted(10_000)).toBe(10_000);
});
