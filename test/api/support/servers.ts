import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Starts a server on loopback for the length of the test, and gives its port. Concurrent tests pass their own hook. */
export async function listening(server, whenFinished = onTestFinished) {
  whenFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

export async function textOf(stream) {
  let text = '';
  for await (const chunk of stream) text += chunk;
  return text;
}
