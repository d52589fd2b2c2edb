// Puts fake timers on and off at the steps that the arguments name, and prints what the app and the test saw.
const [packagePath, library, on, off] = process.argv.slice(2);
const timers = require('node:timers');
const promises = require('node:timers/promises');

const START = Date.UTC(2040, 0, 1);
const FAKE_NOW = 1_000_000;

const fakes = {
  sinon() {
    const clock = require('sinon').useFakeTimers({ now: FAKE_NOW });
    return () => clock.restore();
  },
  'node:test'() {
    const { timers } = require('node:test').mock;
    timers.enable({ now: FAKE_NOW });
    return () => timers.reset();
  },
};

async function app({ brokers }) {
  const producer = new (require('kafkajs').Kafka)({ brokers, logLevel: 0 }).producer();
  await producer.connect();
  await producer.send({ topic: 'orders', messages: [{ value: 'a' }] });
  const before = [Date.now(), performance.now(), process.hrtime.bigint()];
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await new Promise((resolve) => timers.setTimeout(resolve, 1000));
  await promises.setTimeout(1000);
  for (const defer of [setImmediate, queueMicrotask, process.nextTick]) await new Promise((resolve) => defer(resolve));
  const elapsed = [
    Date.now() - before[0],
    performance.now() - before[1],
    Number(process.hrtime.bigint() - before[2]) / 1e6,
  ];
  return { elapsed, year: new Date().getUTCFullYear(), isOrdinary: new Date().constructor === Date };
}

async function main() {
  const seen = { missedFakes: [] };
  let restore;
  const step = (name) => {
    if (restore && Date.now() !== FAKE_NOW) seen.missedFakes.push(name);
    if (name === on) restore = fakes[library]();
    if (name === off) restore = void restore();
  };
  step('import');
  const { startKafka } = require(packagePath);
  step('start');
  const kafka = await startKafka({ now: START, topics: { orders: {} } });
  step('run');
  const running = kafka.run(app);
  await kafka.clock.advance(500);
  step('result');
  seen.app = await running.result();
  step('stop');
  await kafka.stop();
  step('end');
  for (const defer of [setTimeout, timers.setTimeout, setImmediate, process.nextTick])
    await new Promise((resolve) => defer(resolve));
  await promises.setTimeout(1);
  const accessors = ['setTimeout', 'Date'].filter((key) => Object.getOwnPropertyDescriptor(globalThis, key).get);
  seen.after = { isReal: Date.now() > FAKE_NOW * 1000 && new Date().constructor === Date, accessors };
  console.log(JSON.stringify(seen));
}

main();
