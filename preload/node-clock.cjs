// Puts a Node child on the cluster's clock where there is no library. The harness tells it the time, and it answers with
// its timers once it has nothing else to do.
const { createHook } = require('node:async_hooks');
const { subscribe } = require('node:diagnostics_channel');
const { access } = require('node:fs/promises');
const { Socket } = require('node:net');

const NEVER_MS = 2 ** 31 - 1;
/** So many readings of a clock that stands still are a loop that watches it. */
const LOOP_READINGS = 100_000;
/** These leave no work behind once the running code has returned. */
const INSTANT = /^(PROMISE|TickObject|Microtask|Timeout|HTTPINCOMINGMESSAGE|HTTPCLIENTREQUEST)$/;
const { setImmediate, setInterval, clearTimeout } = globalThis;
const realNow = performance.now.bind(performance);

module.exports = (connect, start) => {
  /** For each of Node's own `Timeout`s, which is kept from firing: its callback, its delay, and when it is due. */
  const timers = new Map();
  let [time, readings, resources, isOwn, realOffset] = [start, 0, 0, false, undefined];
  const send = connect(hear);

  function now() {
    if (realOffset === undefined && ++readings > LOOP_READINGS) leave();
    return realOffset === undefined ? time : realNow() + realOffset;
  }

  function own(task) {
    isOwn = true;
    try {
      return task();
    } finally {
      isOwn = false;
    }
  }

  /** For what this clock cannot follow. Its time goes on from here at real speed. */
  function leave() {
    if (realOffset !== undefined) return;
    realOffset = time - realNow();
    send({ leaves: true });
    own(() => setInterval(fireDue, 1).unref());
  }

  function adopt(id, timeout) {
    const { _onTimeout: callback, _idleTimeout: delayMs, _repeat: repeat } = timeout;
    const arm = () =>
      timers.set(timeout, { id, callback, delayMs, repeats: repeat !== null, dueAt: Math.floor(now()) + delayMs });
    const { refresh } = timeout;
    timeout._idleTimeout = NEVER_MS;
    timeout.refresh = () => {
      if (timeout._onTimeout) arm();
      return own(() => refresh.call(timeout));
    };
    arm();
  }

  function liveTimers() {
    for (const timeout of timers.keys()) if (timeout._destroyed) timers.delete(timeout);
    return [...timers].sort(([, one], [, other]) => one.dueAt - other.dueAt);
  }

  /** Each in an immediate of its own, so that promises settle in between. */
  function fireDue() {
    for (const [timeout, timer] of liveTimers().filter(([, { dueAt }]) => dueAt <= now())) {
      setImmediate(() => {
        if (timeout._destroyed || timers.get(timeout) !== timer) return;
        if (timer.repeats) timeout.refresh();
        else {
          clearTimeout(timeout);
          // It may yet be refreshed.
          Object.assign(timeout, { _onTimeout: timer.callback, _idleTimeout: NEVER_MS });
        }
        timer.callback.apply(timeout, timeout._timerArgs ?? []);
      });
    }
  }

  async function hear(message) {
    if (message.leave) return leave();
    [time, readings] = [Math.max(time, message.now), 0];
    if (message.fires) fireDue();
    if (message.ask === undefined) return;
    for (let before; before !== resources; ) {
      before = resources;
      // The pool has one thread, so the jobs before this one have ended when it does.
      if (hasPoolJobs) await own(() => access(__filename));
      hasPoolJobs = false;
      for (let turn = 0; turn < 2; turn++) await own(() => new Promise((resolve) => setImmediate(resolve)));
    }
    own(() => send({ ask: message.ask, timers: liveTimers().map(([, { callback, ...timer }]) => timer) }));
  }

  let hasPoolJobs = true;
  function init(id, type, _trigger, resource) {
    if (isOwn) return;
    if (type === 'Timeout' && !timers.has(resource)) adopt(id, resource);
    if (!INSTANT.test(type)) resources++;
    hasPoolJobs ||= !INSTANT.test(type) && type !== 'Immediate';
  }
  createHook({ init }).enable();

  const RealDate = Date;
  const stamp = () => Math.floor(now());
  RealDate.now = stamp;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [stamp()], newTarget),
    apply: () => new RealDate(stamp()).toString(),
  });
  RealDate.prototype.constructor = globalThis.Date;
  const origin = start - realNow();
  const nanoseconds = () => BigInt(Math.round((now() - origin) * 1e6));
  performance.now = () => now() - origin;
  process.uptime = () => (now() - origin) / 1000;
  process.hrtime = ([seconds, rest] = [0, 0]) => {
    const span = Number(nanoseconds()) - seconds * 1e9 - rest;
    return [Math.floor(span / 1e9), span % 1e9];
  };
  process.hrtime.bigint = nanoseconds;

  for (const channel of ['child_process', 'worker_threads']) subscribe(channel, leave);
  process.dlopen = new Proxy(process.dlopen, { apply: (...call) => leave() ?? Reflect.apply(...call) });
  const { connect: dial } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    const [first] = args.flat();
    send({ dials: Number(first?.port ?? first) || 0 });
    return dial.apply(this, args);
  };
};
