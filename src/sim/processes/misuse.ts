import { dirname } from 'node:path';
import { KafkaDoubleError } from '../../base/errors.js';

/** Enough to get past this package's frames, Node's and a client library's. */
const ORIGIN_FRAMES = 24;

const GIVE_THE_FILE =
  "A function that is given to run() shares its modules between starts. Give run() the app's entry file, which is " +
  'loaded afresh each time, or create every client inside the function.';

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
      `${GIVE_THE_FILE} The socket was opened\n${framesOf(origin)}`,
  );
}

export function runawayError(process: string, origin: Error): Error {
  return new KafkaDoubleError(
    `${process} has fired a timer every millisecond for 100 s of cluster time, and was stopped, since the rest of the advance would take too long. ` +
      `Give the loop an end or a longer delay, or advance by 30 minutes at most. The timer was set\n${framesOf(origin)}`,
  );
}

export function endlessLoopError(process: string, origin: Error): Error {
  return new KafkaDoubleError(
    `${process} has watched the clock for a day without yielding, and was stopped. The loop is\n${framesOf(origin)}`,
  );
}

export function idleRestartError(process: string): Error {
  return new KafkaDoubleError(
    `${process} was started again and did nothing, though it had connected to Kafka before. ${GIVE_THE_FILE}`,
  );
}
