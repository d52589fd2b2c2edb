import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../src/index.js';
import { cluster } from './support/cluster.js';

const portOf = (address) => Number(address.split(':')[1]);

function dial(address) {
  const socket = connect(portOf(address), '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => 'connected',
      ({ code }) => code,
    )
    .finally(() => socket.destroy());
}

test.for([
  ['crash', {}],
  ['stop', {}],
  ['crash', { host: '0.0.0.0' }],
  ['crash', { security: { tls: true } }],
])('after a %s with %j, a broker refuses until it restarts', async ([end, options]) => {
  const kafka = await cluster({ brokers: 2, ...options });
  const [first, second] = kafka.brokers;
  for (let round = 0; round < 3; round++) {
    await kafka.broker(1)[end]();
    expect([await dial(first), await dial(second)]).toEqual(['ECONNREFUSED', 'connected']);
    await kafka.broker(1).restart();
    expect(await dial(first)).toBe('connected');
  }
});

test('a process and a child that start while it is down are refused', async () => {
  const kafka = await cluster();
  await kafka.broker(1).crash();
  const program = `const [host, port] = process.env.KAFKA_BROKERS.split(':');
    require('net').connect(port, host, () => process.exit(1)).on('error', ({ code }) => console.log(code));`;

  expect(await kafka.run(({ brokers }) => dial(brokers[0])).result()).toBe('ECONNREFUSED');
  expect(await kafka.spawn(process.execPath, ['-e', program]).result()).toBe('ECONNREFUSED\n');
});

test('an isolated broker does not even refuse', async () => {
  const kafka = await cluster({ brokers: 2 });
  await kafka.broker(1).isolate();
  await kafka.broker(1).crash();
  expect(await dial(kafka.brokers[0])).toBe('connected');
});

test.runIf(process.platform === 'linux')('its port stays bound meanwhile, so Linux gives it to nobody', async () => {
  const kafka = await cluster();
  const local = `0100007F:${portOf(kafka.brokers[0]).toString(16).toUpperCase().padStart(4, '0')}`;
  await kafka.broker(1).crash();
  const established = '01';
  expect(readFileSync('/proc/net/tcp', 'utf8')).toContain(`${local} ${local} ${established}`);
});

test('a program that has taken the port by its number is named as the cause', async () => {
  const kafka = await startKafka();
  await kafka.broker(1).crash();
  const other = createServer().listen(portOf(kafka.brokers[0]), '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');

  const restarted = kafka.broker(1).restart();
  await expect(restarted.finally(() => kafka.stop())).rejects.toThrow('another program took that port');
});
