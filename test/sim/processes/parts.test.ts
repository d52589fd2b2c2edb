import { describe, expect, test } from 'vitest';
import { Scheduler } from '../../../src/sim/events/scheduler.js';
import { Awaited } from '../../../src/sim/processes/awaited.js';
import { Inbox } from '../../../src/sim/processes/inbox.js';
import { ProcessTime } from '../../../src/sim/processes/process-time.js';
import { StartUp } from '../../../src/sim/processes/start-up.js';
import { VirtualTimers } from '../../../src/sim/processes/virtual-timers.js';
import { Holds } from '../../../src/sim/time/holds.js';

/** The least of a process that its inbox and its timers need. */
function process() {
  const clock = new Scheduler(0);
  const self = {
    clock,
    time: clock,
    turn: 0,
    isAlive: true,
    isPaused: false,
    referenced: new Set(),
    atOnce: (fire) => clock.after(0, fire),
    after: (delayMs, fire) => clock.after(delayMs, fire),
    deliver: (task) => self.inbox.deliver(task),
    setKeepsAlive: (resource, keeps) => self.referenced[keeps ? 'add' : 'delete'](resource),
  };
  return Object.assign(self, { inbox: new Inbox(self, (task) => task()), timers: new VirtualTimers(self) });
}

describe('an inbox', () => {
  test('keeps its order across a pause, and gives one piece in each event', () => {
    const app = process();
    const seen = [];
    app.isPaused = true;
    for (const piece of [1, 2]) app.deliver(() => seen.push(piece));
    app.isPaused = false;
    app.inbox.resume();
    app.deliver(() => seen.push(3));
    app.clock.fireNext(0);
    expect(seen).toEqual([1]);
    app.clock.advanceTo(0);
    expect([seen, app.inbox.isEmpty]).toEqual([[1, 2, 3], true]);
  });

  test('gives the dead nothing', () => {
    const app = Object.assign(process(), { isAlive: false });
    app.deliver(() => expect.unreachable());
    expect(app.inbox.isEmpty).toBe(true);
  });
});

describe('timers', () => {
  test('keep the process alive while they are set and referenced', () => {
    const { timers, referenced, clock } = process();
    timers.set(() => {}, 10, [], false);
    timers.set(() => {}, 10, [], true).unref();
    expect(referenced.size).toBe(1);
    clock.advanceTo(10);
    expect([referenced.size, timers.armed.size]).toEqual([0, 1]);
  });

  test('that came due in a pause do not fire if an earlier one clears them', () => {
    const app = Object.assign(process(), { isPaused: true });
    const fired = [];
    app.timers.set(() => fired.push(second.close() && 'first'), 1, [], false);
    const second = app.timers.set(() => fired.push('second'), 2, [], false);
    app.clock.advanceTo(5);
    app.isPaused = false;
    app.inbox.resume();
    app.clock.advanceTo(5);
    expect(fired).toEqual(['first']);
  });

  test('are pending work only if they fire once, and in the future', () => {
    const { timers } = process();
    for (const [delay, repeats] of [
      [7, false],
      [8, true],
      [-5, false],
    ])
      timers.set(() => {}, delay, [], repeats);
    expect(timers.oneOff.map(({ delayMs }) => delayMs)).toEqual([7]);
  });
});

describe('the time of a process', () => {
  const timeOn = (clock) => new ProcessTime(clock, () => expect.unreachable('endless'));

  test('runs ahead for a loop that watches it, and then waits for the cluster', () => {
    const clock = new Scheduler(1000);
    const time = timeOn(clock);
    while (time.read() < 1050);
    time.endLoop();
    const reached = time.now();
    expect(time.leadMs).toBe(reached - 1000);
    clock.advanceTo(1020);
    expect(time.read()).toBe(reached);
    clock.advanceTo(reached + 5);
    expect([time.read(), time.leadMs]).toEqual([reached + 5, 0]);
  });

  test('stands still for any number of readings that events come between', () => {
    const time = timeOn(new Scheduler(1000));
    for (let count = 0; count < 300_000; count++) count % 40 === 0 ? time.endLoop() : time.read();
    expect(time.now()).toBe(1000);
  });

  test('gives up on a loop without end', () => {
    const time = timeOn(new Scheduler(0));
    expect(() => {
      for (;;) time.read();
    }).toThrow('endless');
  });
});

describe('a start in real time', () => {
  function begin(previous) {
    const [startUp, holds] = [new StartUp(previous), new Holds(() => {})];
    startUp.hold(holds, { name: 'billing' });
    const heldAfter = (...apis) => {
      for (const api of apis) startUp.requested(api);
      return holds.active().map(({ kind }) => kind);
    };
    return { startUp, heldAfter };
  }

  test('holds the clock until it does more than look around', () => {
    const { heldAfter } = begin();
    expect([heldAfter('ApiVersions', 'Metadata', 'FindCoordinator'), heldAfter('Produce')]).toEqual([
      ['background'],
      [],
    ]);
  });

  test('holds the clock before it has dialled, if an earlier one was a member in real time', () => {
    const first = begin();
    first.heldAfter('JoinGroup');
    const second = new StartUp(first.startUp);
    expect(first.heldAfter()).toEqual(['rejoin']);
    second.requested('JoinGroup');
    expect(first.heldAfter()).toEqual([]);
  });

  test('must rejoin if any earlier one was a member', () => {
    const first = begin();
    first.heldAfter('JoinGroup');
    const { heldAfter } = begin(begin(first.startUp).startUp);
    expect([heldAfter('Produce'), heldAfter('ConsumerGroupHeartbeat')]).toEqual([['rejoin'], []]);
  });
});

describe('work whose end nothing marks', () => {
  /** Begun in turn 5, and then silent for `silentMs`. */
  function awaited({ silentMs = 5000, timers = [], ...state }) {
    let now = 0;
    const work = new Awaited(
      { turn: 5, timers: { oneOff: timers }, isAtRest: true, isStartingUp: true, ...state },
      () => now,
    );
    now = silentMs;
    return [work.mayGoOn, work.isDispensedWith, work.isResident];
  }
  const timer = (turn, delayMs = 30_000) => ({ timers: [{ turn, delayMs }] });

  test.for([
    ['is set-up that the app has gone on without', {}, [false, true, true]],
    ['was begun for a record', { isStartingUp: false }, [false, true, false]],
    ['has just been heard from', { silentMs: 100 }, [true, false, false]],
    ['may be what a busy app waits for', { isAtRest: false }, [false, false, false]],
    ['has a timeout of its own', timer(5), [true, false, false]],
    ['falls under an earlier timeout of a busy app', { ...timer(2), isAtRest: false }, [true, false, false]],
    ['has nothing to do with an earlier timer of an app at rest', timer(2), [false, true, true]],
    ['nor with a later one', timer(6), [false, true, true]],
    ['nor with one that is too long for a timeout', timer(5, 3_600_000), [false, true, true]],
  ])('%s', ([, state, expected]) => expect(awaited(state)).toEqual(expected));
});
