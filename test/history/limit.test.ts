import { expect, test } from 'vitest';
import { History } from '../../src/history/history.js';
import { batchOf, Script, START } from './support/script.js';

function scriptKeeping(limit) {
  const script = new Script();
  script.history = new History(() => script.time, limit);
  return script;
}

function pass(script, ...names) {
  for (const name of names) {
    script.time++;
    script.history.record({ type: 'point', process: 'app', name });
  }
}

test('a history within its limit is the same as one without', () => {
  const [limited, whole] = [scriptKeeping(3), new Script()];
  for (const script of [limited, whole]) script.connect().commit('billing', 'orders', 1);
  expect(limited.history.events()).toStrictEqual(whole.history.events());
  expect(limited.history.timeline()).toBe(whole.history.timeline());
});

test.for([1, 2, 9, 100])('a limit of %i keeps exactly so many, and counts the rest', (limit) => {
  const script = scriptKeeping(limit);
  const names = Array.from({ length: 250 }, (_, index) => String(index));
  pass(script, ...names);
  const [first, ...kept] = script.history.events();
  expect(first).toEqual({ type: 'dropped', count: 250 - limit, time: START + 250 - limit });
  expect(kept.map(({ name }) => name)).toEqual(names.slice(-limit));
});

test('timelines say what is missing', () => {
  const script = scriptKeeping(1);
  pass(script, 'a', 'b', 'c');
  const notice = '2 earlier events dropped, to keep the history within its limit of 1';
  expect(script.history.timeline()).toBe(`0.002s  test ?? ${notice}\n0.003s  app     crashPoint c`);
  expect(script.history.timeline('html')).toContain(notice);
});

test('a reader with a cursor hears of a loss only if it missed something', () => {
  const script = scriptKeeping(2);
  pass(script, 'a');
  const { cursor } = script.history;
  const since = () => script.history.events(cursor).map(({ type, name }) => name ?? type);
  pass(script, 'b', 'c');
  expect(since()).toEqual(['b', 'c']);
  pass(script, 'd');
  expect(since()).toEqual(['dropped', 'c', 'd']);
});

test('a cursor does not skip a response that takes the place of "applied"', () => {
  const script = scriptKeeping(10);
  const exchange = script.connect().send('Heartbeat', {}).apply({});
  const { cursor } = script.history;
  exchange.respond();
  expect(script.history.events(cursor).map(({ type }) => type)).toEqual(['response']);
});

test('a fetch of many batches takes the room of many events', () => {
  const script = scriptKeeping(100);
  const client = script.connect();
  const batches = Array.from({ length: 1000 }, (_, baseOffset) => batchOf(['a'], { baseOffset }));
  for (let count = 0; count < 10; count++) client.fetch('orders', 0, batches);
  expect(script.history.events().filter(({ type }) => type === 'response')).toHaveLength(2);
});

test("a view of a socket's chunk counts as the whole chunk", () => {
  const script = scriptKeeping(100);
  pass(script, 'a');
  const metadata = Buffer.alloc(1_000_000).subarray(0, 10);
  script.connect().call('JoinGroup', { protocols: [{ name: 'range', metadata }] });
  expect(script.history.events().map(({ type }) => type)).toEqual(['dropped', 'response']);
});

test("a deleted topic's name goes with its deletion, and a namesake keeps its own", () => {
  const script = scriptKeeping(2);
  const { history } = script;
  history.learnTopic('old', 'orders');
  history.record({ type: 'topic', topic: 'orders', change: 'deleted' });
  history.learnTopic('new', 'orders');
  pass(script, 'a');
  expect(history.topicName('old')).toBe('orders');
  pass(script, 'b');
  expect([history.topicName('old'), history.topicName('new')]).toEqual([undefined, 'orders']);
});
