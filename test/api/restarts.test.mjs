import { expect, test } from 'vitest';
import { heapUsed, project } from '../sim/loader/support.mjs';
import { cluster } from './support/cluster.js';

test('one cluster lets go of each start that has ended, though its history keeps the connections', async () => {
  const main = `
    const kept = new Array(100_000).fill(0.5);
    process.on('SIGTERM', () => kept);
    const producer = new (require('kafkajs').Kafka)({ brokers: ['kafka:9092'], logCreator: () => () => kept }).producer();
    module.exports = { kept, connected: producer.connect() };`;
  const kafka = await cluster();
  const app = kafka.run('main.cjs', { cwd: project({ 'main.cjs': main }, ['kafkajs']) });
  const heapAfter = async (starts) => {
    for (let start = 0; start < starts; start++) {
      await kafka.wait((await app.result()).connected);
      await app.crash();
      await app.restart();
    }
    return heapUsed();
  };
  const before = await heapAfter(20);
  expect(((await heapAfter(60)) - before) / 60).toBeLessThan(50_000);
});
