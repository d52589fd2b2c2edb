import { leaveContextAfterThrow } from './current-process.js';
import { processContext } from './process-context.js';
import { type Behaviour, dispatcher, StandIn, wrapMethods } from './wrappers.js';

const LISTENER_METHODS = [
  'on',
  'once',
  'addListener',
  'prependListener',
  'prependOnceListener',
  'off',
  'removeListener',
  'removeAllListeners',
  'listeners',
  'rawListeners',
  'listenerCount',
  'eventNames',
  'getMaxListeners',
  'setMaxListeners',
] as const;

function onOwnListeners(method: (typeof LISTENER_METHODS)[number]): Behaviour {
  return ({ state: { signals } }, args, _original, self) => {
    const result = Reflect.apply(signals.listeners[method], signals.listeners, args);
    return result === signals.listeners ? self : result;
  };
}

/** Node reports an error in the context where it arose, so only a process's own come here. No listener is added. */
const emit: Behaviour = ({ state, isAlive }, args, original, self) => {
  const [event, error, detail] = args as [string, unknown, unknown];
  // Whoever looks after the real process must still hear of its threads.
  if (event === 'worker') original.apply(self, args);
  if (event === 'uncaughtException' || event === 'unhandledRejection') {
    if (isAlive) state.attempt(() => state.signals.uncaught(event, error, detail));
    return true;
  }
  if (!isAlive || event === 'uncaughtExceptionMonitor') return true;
  if (event === 'warning') state.written.write(2, `${error}\n`);
  return state.signals.emit(event, ...args.slice(1)) || event === 'rejectionHandled';
};

/** In a worker thread, Node 22 and 24 report a throw a second time, and without its context. */
export function emitStandIn(owner: NodeJS.Process): StandIn {
  return StandIn.for(owner, 'emit', (original) => {
    const dispatch = dispatcher(emit, original);
    const justReported = new Set<unknown>();
    return function (this: unknown, ...args: unknown[]) {
      const [event, error, origin] = args;
      if (origin !== 'uncaughtException') return dispatch.apply(this, args);
      if (!processContext()) return justReported.has(error) || dispatch.apply(this, args);
      const wasHandled = dispatch.apply(this, args);
      if (event === 'uncaughtException') {
        leaveContextAfterThrow();
        justReported.add(error);
        void Promise.resolve().then(() => justReported.delete(error));
      }
      return wasHandled;
    };
  });
}

/** Each process has listeners of its own, for every event. */
export function wrapListenerMethods(owner: NodeJS.Process): StandIn[] {
  return wrapMethods(owner, Object.fromEntries(LISTENER_METHODS.map((method) => [method, onOwnListeners(method)])));
}
