import { describe, expect, test } from 'vitest';
import { formatTime } from '../../../src/history/timeline/fold.js';
import { Errors } from '../../../src/kafka/protocol/error-codes.js';
import { batchOf, producedAt, produceOf, Script } from '../support/script.js';

const lines = (script) => script.history.timeline().split('\n');

test('a request and its answer share a line, and faults stand out', () => {
  const script = new Script();
  const client = script.connect({ process: 'billing' });
  client.call('ApiVersions', {});
  client.fetch('orders', 1, [batchOf([...'abcdef'])]);
  script.time += 12;
  client.produce('invoices', batchOf([null], { value: '{"due": 5}' }), 3);
  client.commit('billing', 'orders', 2);
  client
    .send('Produce', produceOf('invoices', batchOf(['b'])), 9)
    .respond(producedAt('invoices', { errorCode: Errors.NOT_ENOUGH_REPLICAS }));
  client.send('Produce', produceOf('invoices', batchOf(['c'])), 9).apply(producedAt('invoices', { baseOffset: 4 }));
  script.history.record({ type: 'process', process: 'billing', change: 'crashed' });
  client.cut('its process crashed');

  expect(lines(script)).toEqual([
    '0.000s  billing    Fetch orders[0] -> offsets 1-5 key=b, key=c, key=d and 2 more',
    '0.012s  billing    Produce invoices[0] value={"due": 5} -> offset 3',
    '0.012s  billing    OffsetCommit billing orders[0]=2 -> ok',
    '0.012s  billing  x Produce invoices[0] key=b -> NOT_ENOUGH_REPLICAS',
    '0.012s  billing    Produce invoices[0] key=c -> offset 4, but the client never heard',
    '0.012s  billing !! crashed',
    'Also folded: 1 ApiVersions',
  ]);
});

test('idle traffic is folded into one line', () => {
  const script = new Script();
  const client = script.connect();
  for (let round = 0; round < 10; round++) {
    client.call('Metadata', {}, { topics: [{ name: 'orders', partitions: [{ leaderId: 1 }] }] });
    client.commit('billing', 'orders', 2);
    script.time += 3000;
    client.call('Heartbeat', {});
    client.fetch('orders', 2, []);
  }
  expect(lines(script)).toEqual([
    '0.000s  app    Metadata orders -> leader 1',
    '0.000s  app    OffsetCommit billing orders[0]=2 -> ok',
    '               ... 30s idle: app 10 Heartbeat, 10 Fetch, 9 Metadata, 9 OffsetCommit',
  ]);
});

test('a retry loop is one line', () => {
  const script = new Script();
  const client = script.connect();
  for (let round = 0; round < 4; round++, script.time += 100) {
    client.call('EndTxn', { transactionalId: 'tx', committed: true }, { errorCode: Errors.CONCURRENT_TRANSACTIONS });
  }
  expect(lines(script)).toEqual(['0.000s  app  x EndTxn tx commit -> CONCURRENT_TRANSACTIONS (4 times in 300ms)']);
});

test('a request that was held goes where it took effect', () => {
  const script = new Script();
  const held = script.connect().send('EndTxn', { transactionalId: 'tx' });
  script.connect().produce('orders', batchOf(['a']), 0);
  script.time += 5000;
  held.apply({}).respond();
  expect(lines(script).at(-1)).toBe('5.000s  app    EndTxn tx abort -> ok (sent 5s earlier)');
});

test("control characters in users' text are escaped", () => {
  const script = new Script();
  const client = script.connect({ clientId: 'a\x1b[2J' });
  client.produce('orders', batchOf(['one\ntwo\u202e']), 0);
  client.cut('still connected when the cluster stopped');
  expect(lines(script)).toEqual([
    '0.000s  a\\u001b[2J    Produce orders[0] key="one\\ntwo\\u202e" -> offset 0',
    'Still connected when the cluster stopped: a\\u001b[2J (1 connection)',
  ]);
});

test('the tail is the last lines, and says how many came before', () => {
  const script = new Script();
  const client = script.connect();
  for (let offset = 0; offset < 20; offset++) client.produce('orders', batchOf(['a']), offset);
  expect(script.history.tail().split('\n')).toEqual([
    '(6 earlier lines in kafka.timeline())',
    ...lines(script).slice(6),
  ]);
});

test.each([
  [59_999, '59.999s'],
  [600_001, '10m00.001s'],
  [90_061_000, '25h01m01.000s'],
])('%i ms is %s', (timeMs, text) => expect(formatTime(timeMs)).toBe(text));

describe('a consumer that stops without a word', () => {
  const warnings = (script) => lines(script).flatMap((line) => line.split(' ?? ').slice(1));
  const stable = (members) => ({ type: 'group', group: 'billing', state: 'Stable', generation: 1, members });
  function joined() {
    const script = new Script();
    const client = script.connect({ process: 'worker' });
    client.join('billing', 'm1');
    return { script, client };
  }

  test('shows once its group drops it', () => {
    const { script } = joined();
    script.history.record(stable(['m1']));
    script.time += 30_000;
    script.history.record(stable([]));
    expect(warnings(script)).toEqual([
      'member m1 was dropped from group billing, last heard 30s ago, while its process still ran',
    ]);
  });

  test('shows by its silence where the cluster tells nothing', () => {
    const { script, client } = joined();
    script.time += 20_000;
    client.call('Heartbeat', { groupId: 'billing', memberId: 'm1' });
    script.time += 20_000;
    expect(warnings(script)).toEqual([]);
    script.time += 20_000;
    expect(warnings(script)).toEqual(['member m1 went silent in group billing for 40s, while its process still ran']);
  });

  test('shows if it left, until it comes back', () => {
    const { script, client } = joined();
    client.call('LeaveGroup', { groupId: 'billing', members: [{ memberId: 'm1' }] });
    script.time += 60_000;
    expect(warnings(script)).toEqual(['member m1 left group billing and never came back, while its process still ran']);
    client.join('billing', 'm2');
    expect(warnings(script)).toEqual([]);
  });

  test.each(['crashed', 'stopping', 'paused'])('is no surprise in a process that is %s', (change) => {
    const { script } = joined();
    script.history.record(stable(['m1']));
    script.history.record({ type: 'process', process: 'worker', change });
    script.time += 60_000;
    script.history.record(stable([]));
    expect(warnings(script)).toEqual([]);
  });
});
