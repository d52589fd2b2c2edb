import { connect, createServer } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { listening } from '../../api/support/servers.js';

/** Each call as "label -> what its process was told". */
export function callsIn(kafka, process) {
  return kafka
    .history()
    .filter((event) => event.type === 'call' && (event.change === 'answered' || event.change === 'cut'))
    .filter((event) => process === undefined || event.process === process)
    .map(({ label, outcome, change }) => `${label} -> ${change === 'cut' ? 'cut' : outcome}`);
}

/** A port that leads to `port`, and hands each answer over a byte at a time. */
export function byteByByte(port, whenFinished) {
  const proxy = createServer({ noDelay: true, allowHalfOpen: true }, async (client) => {
    const server = connect({ port, host: '127.0.0.1', noDelay: true });
    client.on('error', () => server.destroy()).pipe(server);
    try {
      for await (const chunk of server) {
        for (const byte of chunk) {
          client.write(Buffer.of(byte));
          // The client's side reads in between.
          await setImmediate();
        }
      }
    } catch {
      client.destroy();
    }
    client.end();
  });
  return listening(proxy, whenFinished);
}

/** What a promise comes to, as a value. */
export const settled = (promise) =>
  promise.then(
    (value) => value,
    (error) => `failed: ${error.code ?? error.cause?.code ?? error.message}`,
  );
