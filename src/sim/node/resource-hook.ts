import { createHook } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:dgram';
import { subscribe } from 'node:diagnostics_channel';
import type { Http2Session } from 'node:http2';
import type { Socket as Connection } from 'node:net';
import type { MessagePort, Worker } from 'node:worker_threads';
import { followDatagrams } from '../net/datagrams.js';
import { trackedOf } from '../net/tracked-socket.js';
import { privateField } from '../processes/process-scope.js';
import { processContext } from './process-context.js';
import { followPromisedWork } from './promised-work.js';
import { adoptTimeout, callerKeepsRealTime } from './timer-adoption.js';

/** Changes whenever a promise is made or resolved, or any callback is queued. */
export const activity = { count: 0 };

function noteActivity(): void {
  activity.count++;
}

function noteResource(asyncId: number, type: string, _triggerAsyncId: number, resource: object): void {
  if (type === 'KafkaDoubleTimeout') return;
  noteActivity();
  if (type === 'PROMISE' || type === 'TickObject' || type === 'Microtask') return;
  const process = processContext();
  if (!process) return;
  if (type === 'HTTP2SESSION')
    withOwner(resource, (session: Http2Session) => process.sockets.multiplex(session, resource));
  else if (type === 'TLSWRAP') withOwner(resource, (one: Connection) => trackedOf(one) ?? process.sockets.secure(one));
  else if (type === 'MESSAGEPORT') process.children.addPort(resource as MessagePort);
  else if (type !== 'Timeout') process.work.track(asyncId, type, resource, noteResource);
  else if (!callerKeepsRealTime(noteResource)) adoptTimeout(resource, process.timers);
}

/** A handle is given its owner by the time that the running code returns. */
function withOwner<T>(handle: object, use: (owner: T) => unknown): void {
  void Promise.resolve().then(() => {
    const owner = privateField(handle, 'owner_symbol');
    if (owner) use(owner as T);
  });
}

const CHANNELS = Object.entries({
  'udp.socket': (message: unknown) => {
    const process = processContext();
    if (process) followDatagrams((message as { socket: Socket }).socket, process);
  },
  child_process: (message: unknown) =>
    processContext()?.children.addProcess((message as { process: ChildProcess }).process),
  worker_threads: (message: unknown) => processContext()?.children.addWorker((message as { worker: Worker }).worker),
});

/** Tells each process of the timers, the real work and the children that it starts. */
export function trackResources(): void {
  createHook({ init: noteResource, promiseResolve: noteActivity }).enable();
  followPromisedWork();
  for (const [name, listener] of CHANNELS) subscribe(name, listener);
}
