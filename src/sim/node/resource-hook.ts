import { createHook } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:dgram';
import { subscribe } from 'node:diagnostics_channel';
import type { ClientHttp2Stream } from 'node:http2';
import type { MessagePort, Worker } from 'node:worker_threads';
import { followDatagrams } from '../net/datagrams.js';
import { privateField } from '../processes/process-scope.js';
import { type ProcessContext, processContext } from './process-context.js';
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
  if (type === 'HTTP2STREAM') noteHttp2Stream(process, resource);
  else if (type === 'MESSAGEPORT') process.children.addPort(resource as MessagePort);
  else if (type !== 'Timeout') process.work.track(asyncId, type, resource, noteResource);
  else if (!callerKeepsRealTime(noteResource)) adoptTimeout(resource, process.timers);
}

/** The handle is given its stream by the time that the running code returns. */
function noteHttp2Stream(process: ProcessContext, handle: object): void {
  void Promise.resolve().then(() => {
    const stream = privateField(handle, 'owner_symbol');
    if (stream) process.sockets.addHttp2Stream(stream as ClientHttp2Stream);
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
