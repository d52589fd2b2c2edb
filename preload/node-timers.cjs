// Tells the harness of the app's long timers. The library sees only the one that Node will run next.
const { createHook } = require('node:async_hooks');
const { existsSync, readFileSync } = require('node:fs');

/** A matcher's quiet minute outlasts any that is shorter, and the one that it sets. */
const LONG_MS = 30_000;
const REPORT_EVERY_MS = 5000;
const PACKAGE_ROOT = /[^\s(]*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

const nativeClients = new Map();

/** Those of Node itself and of a native Kafka client keep connections and the group alive, and never end. */
function isHousekeeping() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, {
    stackTraceLimit: 12,
    prepareStackTrace: (_, sites) => sites.map((site) => site.getFileName()),
  });
  const files = new Error().stack;
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  const caller = files.find(
    (file) => file && file !== __filename && !/^node:(internal\/)?(timers|async_hooks)/.test(file),
  );
  if (!caller || caller.startsWith('node:')) return true;
  const [root] = PACKAGE_ROOT.exec(caller.replace(/^file:\/\//, '')) ?? [];
  const manifest = `${root}/package.json`;
  if (root && !nativeClients.has(root))
    nativeClients.set(root, existsSync(manifest) && 'librdkafka' in JSON.parse(readFileSync(manifest, 'utf8')));
  return nativeClients.get(root) === true;
}

module.exports = (connect) => {
  const timers = new Map();
  let [send, interval, isDue] = [];

  function report() {
    isDue = false;
    for (const timeout of timers.keys()) if (timeout._destroyed) timers.delete(timeout);
    send ??= connect();
    const list = [...timers].map(([{ _idleTimeout: delayMs, _repeat, _idleStart }, { id, at, start }]) => ({
      ...{ id, delayMs, repeats: _repeat !== null },
      dueAt: at + _idleStart - start + delayMs,
    }));
    send({ timers: list });
    // Nothing tells when one is cleared.
    interval = timers.size > 0 ? (interval ?? setInterval(report, REPORT_EVERY_MS).unref()) : clearInterval(interval);
  }

  function init(id, type, _trigger, timeout) {
    if (type !== 'Timeout' || timeout._idleTimeout < LONG_MS || isHousekeeping()) return;
    process.nextTick(() => {
      timers.set(timeout, { id, at: Date.now(), start: timeout._idleStart });
      if (!isDue) setImmediate(report);
      isDue = true;
    });
  }

  createHook({ init }).enable();
};
