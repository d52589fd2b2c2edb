import { leaveContextAfterThrow } from './current-process.js';
import { type Behaviour, type StandIn, wrapMethods } from './wrappers.js';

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
export const emit: Behaviour = ({ state, isAlive }, args, original, self) => {
  const [event, error, detail] = args as [string, unknown, unknown];
  // Whoever looks after the real process must still hear of its threads.
  if (event === 'worker') original.apply(self, args);
  if (event === 'uncaughtException' || event === 'unhandledRejection') {
    if (isAlive) state.attempt(() => state.signals.uncaught(event, error, detail));
    if (detail === 'uncaughtException') leaveContextAfterThrow();
    return true;
  }
  if (!isAlive || event === 'uncaughtExceptionMonitor') return true;
  if (event === 'warning') state.written.write(2, `${error}\n`);
  return state.signals.emit(event, ...args.slice(1)) || event === 'rejectionHandled';
};

/** Each process has listeners of its own, for every event. */
export function wrapListenerMethods(owner: NodeJS.Process): StandIn[] {
  return wrapMethods(owner, Object.fromEntries(LISTENER_METHODS.map((method) => [method, onOwnListeners(method)])));
}
