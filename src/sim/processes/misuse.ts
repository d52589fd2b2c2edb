import { dirname } from 'node:path';
import { type Address, formatAddress } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';

/** Enough to get past this package's frames, Node's and a client library's. */
const ORIGIN_FRAMES = 24;

/** Notes where the running code is, in case an error has to say so later. */
export function captureOrigin(): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = ORIGIN_FRAMES;
  const origin = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return origin;
}

/** The app's part of the stack at which `origin` was made. */
function framesOf(origin: Error): string {
  const frames = (origin.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line));
  return frames
    .filter((frame) => !frame.includes(dirname(__dirname)) && !/[ (]node:|<anonymous>\)/.test(frame))
    .join('\n');
}

export function foreignSocketError(writer: string, owner: { name: string; isAlive: boolean }, origin: Error): Error {
  const whose = owner.name === writer ? 'its own earlier run' : `the process "${owner.name}"`;
  return new KafkaDoubleError(
    `${writer} wrote to a socket of ${whose}${owner.isAlive ? '' : ', which has ended'}. ` +
      'Module state outlives a simulated process, so a client that is kept in a module is shared. ' +
      'Create it inside the function that you give to run(), or load the app there, after vi.resetModules(). ' +
      `The socket was opened\n${framesOf(origin)}`,
  );
}

export function runawayError(process: string, origin: Error): Error {
  return new KafkaDoubleError(
    `${process} has fired a timer every millisecond for 100 s of cluster time, and was stopped. ` +
      `Give the loop an end or a longer delay. The timer was set\n${framesOf(origin)}`,
  );
}

export function tlsError(process: string, address: Address, hasOthers: boolean): Error {
  const what = hasOthers ? 'that listener is' : "the cluster's listeners are";
  return new KafkaDoubleError(
    `${process} dialled ${formatAddress(address)} with TLS, but ${what} plaintext. ` +
      "Turn the client's ssl setting off for this test, or give it a listener with TLS: see the option `security`.",
  );
}
