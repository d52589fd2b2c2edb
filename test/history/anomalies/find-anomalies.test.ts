import { expect, test } from 'vitest';
import { describeAnomalies } from '../../../src/history/anomalies/describe-anomalies.js';
import { Facts } from '../../../src/history/anomalies/facts.js';
import { findAnomalies } from '../../../src/history/anomalies/find-anomalies.js';
import { At } from '../../../src/kafka/protocol/records/layout.js';
import { batchOf, Script } from '../support/script.js';

function found({ history: { recording } }, log) {
  const contents = [{ topic: 'orders', partition: 0, startOffset: 0, ...log }];
  return describeAnomalies(findAnomalies(recording, new Facts(recording), contents));
}

function twoWrites() {
  const script = new Script();
  const client = script.connect();
  client.produce('orders', batchOf(['a', 'b']), 0);
  client.produce('orders', batchOf(['c']), 2);
  return script;
}

const LAST = batchOf(['c'], { baseOffset: 2 });

test('what retention removed is not lost', () => {
  expect(found(twoWrites(), { startOffset: 2, endOffset: 3, batches: [LAST] })).toEqual([]);
  expect(found(twoWrites(), { startOffset: 3, endOffset: 3, batches: [] })).toEqual([]);
});

test('what compaction removed is not lost, be it a whole batch or a part', () => {
  expect(found(twoWrites(), { endOffset: 3, batches: [LAST] })).toEqual([]);
  const thinned = batchOf(['b']);
  thinned.writeInt32BE(1, At.lastOffsetDelta);
  expect(found(twoWrites(), { endOffset: 3, batches: [thinned, LAST] })).toEqual([]);
});

test('a batch that differs in its records alone is another batch', () => {
  expect(found(twoWrites(), { endOffset: 3, batches: [batchOf(['a', 'x']), LAST] })).toEqual([
    expect.stringMatching(/^lost-write: .* now has key=a, key=x there$/),
  ]);
});

test('a read is inconsistent with a log that has something else there', () => {
  const script = new Script();
  script.connect().fetch('orders', 0, [batchOf(['a'])]);
  expect(found(script, { endOffset: 1, batches: [batchOf(['b'])] })).toEqual([
    'inconsistent-offsets: app read orders[0] offset 0 (key=a) at 0.000s, but the log now has orders[0] offset 0 (key=b)',
  ]);
});

test('a seek into the middle of a batch leaves its start unread', () => {
  const script = new Script();
  const client = script.connect();
  const batch = batchOf([...'abcd']);
  client.fetch('orders', 0, []);
  client.fetch('orders', 2, [batch]);
  client.commit('billing', 'orders', 4);
  expect(found(script, { endOffset: 4, batches: [batch] })).toEqual([
    expect.stringMatching(/^commit-past-unread: .* had not read orders\[0\] offsets 0-1 \(key=a, key=b\)$/),
  ]);
});

test("another group's reads do not count, and an admin tool may move a group", () => {
  const script = new Script();
  const batch = batchOf([...'abcd']);
  script.connect({ clientId: 'audit' }).fetch('orders', 0, [batch]);
  const consumer = script.connect();
  consumer.fetch('orders', 0, []);
  script.connect({ clientId: 'admin' }).commit('billing', 'orders', 3);
  consumer.commit('billing', 'orders', 4);
  expect(found(script, { endOffset: 4, batches: [batch] })).toEqual([
    expect.stringMatching(/had not read orders\[0\] offset 3 \(key=d\)$/),
  ]);
});

test('many of one kind are counted', () => {
  const script = new Script();
  const client = script.connect();
  for (let offset = 0; offset < 8; offset++) client.produce('orders', batchOf(['a']), offset);
  expect(found(script, { endOffset: 0, batches: [] }).slice(5)).toEqual(['and 3 more of that kind']);
});
