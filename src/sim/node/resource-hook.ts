import { createHook } from 'node:async_hooks';
import { processContext } from './process-context.js';
import { adoptTimeout, callerKeepsRealTime } from './timer-adoption.js';

/** Changes whenever a promise is made or resolved, or any callback is queued. */
export const activity = { count: 0 };

function noteActivity(): void {
  activity.count++;
}

function noteResource(asyncId: number, type: string, _triggerAsyncId: number, resource: object): void {
  if (type === 'KafkaDoubleTimeout') return;
  noteActivity();
  if (type === 'PROMISE' || type === 'TickObject') return;
  const process = processContext();
  if (!process) return;
  if (type !== 'Timeout') process.work.track(asyncId, type, resource);
  else if (!callerKeepsRealTime(noteResource)) adoptTimeout(resource, process.timers);
}

/** Tells each process of the timers and the real work that it starts. Returns what undoes it. */
export function trackResources(): () => void {
  const hook = createHook({ init: noteResource, promiseResolve: noteActivity }).enable();
  return () => void hook.disable();
}
