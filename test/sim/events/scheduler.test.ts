import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Scheduler } from '../../../src/sim/events/scheduler.js';

const label = (owner) => ({ owner, kind: 'timer' });
const newest = (candidates) => candidates.at(-1);

/** Schedules `[label, delay]` pairs, and gives their indexes in the order in which they fired. */
function play(events, chooser) {
  const scheduler = new Scheduler(0, chooser);
  const fired = [];
  for (const [index, [one, delayMs]] of events.entries()) scheduler.schedule(one, delayMs, () => fired.push(index));
  scheduler.advanceTo(1000);
  return fired;
}

describe('without a chooser', () => {
  test('events fire by their time, and oldest first within it', () => {
    const [a, b] = [label('a'), label('b')];
    expect(
      play([
        [a, 5],
        [b, 1],
        [b, 5],
        [a, 1],
      ]),
    ).toEqual([1, 3, 0, 2]);
  });

  test('time stops at the limit, and a cancelled event never fires', () => {
    const scheduler = new Scheduler(100);
    const fired = [];
    for (const delayMs of [10, 30]) scheduler.after(delayMs, () => fired.push(scheduler.now()));
    scheduler.after(15, () => fired.push('cancelled')).cancel();
    scheduler.advanceTo(120);
    expect([fired, scheduler.now(), scheduler.nextDueAt]).toEqual([[110], 120, 130]);
  });

  test('what an event defers runs before the next event', () => {
    const scheduler = new Scheduler(0);
    const order = [];
    scheduler.after(1, () => scheduler.defer(() => order.push('deferred')));
    scheduler.after(1, () => order.push('next'));
    scheduler.advanceTo(1);
    expect(order).toEqual(['deferred', 'next']);
  });
});

test('an event has an owner, a kind and a cause', () => {
  const scheduler = new Scheduler(0);
  scheduler.after(1, () => scheduler.schedule({ owner: 'billing', kind: 'message' }, 1, () => {}));
  const first = scheduler.next;
  expect(first).toMatchObject({ label: { kind: 'cluster' }, cause: undefined });
  scheduler.fireNext(1);
  expect(scheduler.next).toMatchObject({ label: { owner: 'billing', kind: 'message' }, cause: first.id, dueAt: 2 });
  scheduler.endCause();
  scheduler.after(0, () => {});
  expect(scheduler.next.cause).toBeUndefined();
});

describe('a chooser', () => {
  test('is offered the oldest event of each label among those that are due first', () => {
    const [a, b] = [label('a'), label('b')];
    const offers = [];
    const fired = play(
      [
        [a, 1],
        [a, 1],
        [b, 1],
        [b, 2],
      ],
      (candidates) => {
        offers.push(candidates.map(({ id }) => id));
        return newest(candidates);
      },
    );
    expect([offers, fired]).toEqual([[[1, 3]], [2, 0, 1, 3]]);
  });

  test('cannot pick anything else', () => {
    expect(() =>
      play(
        [
          [label('a'), 1],
          [label('b'), 1],
        ],
        ([first]) => ({ ...first }),
      ),
    ).toThrow('may not come next');
  });

  const labels = ['a', 'b', 'c'].map(label);
  const events = fc.array(fc.tuple(fc.constantFrom(...labels), fc.nat(3)), { maxLength: 40 });

  test('that picks the first gives the default order', () => {
    const property = fc.property(events, (all) => {
      expect(play(all, ([first]) => first)).toEqual(play(all));
    });
    fc.assert(property, { seed: 1 });
  });

  test('never changes the order of time, nor that within a label', () => {
    const property = fc.property(events, fc.infiniteStream(fc.nat()), (all, picks) => {
      const fired = play(all, (candidates) => candidates[picks.next().value % candidates.length]);
      const byDefault = play(all);
      expect(fired.map((index) => all[index][1])).toEqual(byDefault.map((index) => all[index][1]));
      for (const one of labels) {
        const own = (order) => order.filter((index) => all[index][0] === one);
        expect(own(fired)).toEqual(own(byDefault));
      }
    });
    fc.assert(property, { seed: 1 });
  });
});
