import { outsideProcesses } from './current-process.js';
import { hostRealm } from './host-realm.js';
import { processContext } from './process-context.js';
import { isOwnEvent } from './process-signals.js';
import { sharedSlot, splitProperty } from './split-property.js';

const LISTENER_METHODS = [
  'on',
  'once',
  'addListener',
  'prependListener',
  'prependOnceListener',
  'off',
  'removeListener',
  'removeAllListeners',
] as const;

/** Unwinds the stack of a process that has exited, since `process.exit` must not return. */
class ProcessExited extends Error {}

function callReal(method: keyof NodeJS.Process, args: unknown[], owner = process): unknown {
  return outsideProcesses(() => Reflect.apply(owner[method] as () => unknown, owner, args));
}

function listenerMethod(method: (typeof LISTENER_METHODS)[number]) {
  return (...args: unknown[]) => {
    const listeners = processContext()?.state.signals.listeners;
    if (!listeners || !isOwnEvent(args[0])) return callReal(method, args);
    Reflect.apply(listeners[method], listeners, args);
    return process;
  };
}

/** Node reports an error in the context where it arose, so only a process's own come here. No listener is added. */
function emit(this: NodeJS.Process, ...args: unknown[]): unknown {
  const [event, error, detail] = args;
  const signals = processContext()?.state.signals;
  const isError = event === 'uncaughtException' || event === 'unhandledRejection';
  if (!signals || !isError) return callReal('emit', args, this);
  if (processContext()?.isAlive) signals.uncaught(event, error, detail);
  return true;
}

function exit(code?: number | string | null): unknown {
  const current = processContext();
  if (!current) return callReal('exit', [code]);
  current.state.exit(Number(code ?? 0));
  throw new ProcessExited(`${current.name} has exited`);
}

function kill(pid: number, signal: string | number = 'SIGTERM'): unknown {
  const current = processContext();
  if (!current || pid !== process.pid || signal === 0) return callReal('kill', [pid, signal]);
  current.state.signals.raise(String(signal));
  return true;
}

/** Gives each simulated process its own environment, signals and exit. Returns the undoings. */
export function splitProcessGlobals(): (() => void)[] {
  return [
    splitProperty(process, 'env', {
      get: ({ state }) => state.env,
      set: (current, env) => Object.assign(current.state, { env }),
    }),
    splitProperty(hostRealm.process, 'emit', sharedSlot(emit)),
    ...Object.entries({ exit, kill }).map(([key, value]) => splitProperty(process, key, sharedSlot(value))),
    ...LISTENER_METHODS.map((method) => splitProperty(process, method, sharedSlot(listenerMethod(method)))),
  ];
}
