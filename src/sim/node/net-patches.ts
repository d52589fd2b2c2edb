import { Server, Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import { admitWrite } from '../net/real-sockets.js';
import { processContext } from './process-context.js';

type Method = (...args: never[]) => unknown;
/** True if it has dealt with the call. */
type Interceptor<T> = (self: T, args: unknown[]) => boolean;

/**
 * Has `interceptor` see each call of a prototype's method. Jest gives each test file its own copy of this module but the
 * same prototype, so the list of interceptors is kept there.
 */
function intercept<T extends object>(prototype: T, key: keyof T & string, interceptor: Interceptor<T>): () => void {
  const registryKey = Symbol.for(`kafka-double.${key}`);
  const holder = prototype as Record<symbol, { original: Method; patch: Method; all: Set<Interceptor<T>> } | undefined>;
  let registry = holder[registryKey];
  if (!registry) {
    const original = prototype[key] as Method;
    const all = new Set<Interceptor<T>>();
    const patch = function (this: T, ...args: unknown[]) {
      for (const each of all) if (each(this, args)) return this;
      return Reflect.apply(original, this, args);
    };
    registry = { original, patch, all };
    Object.defineProperty(prototype, registryKey, { value: registry, configurable: true });
    Reflect.set(prototype, key, patch);
  }
  const { original, patch, all } = registry;
  all.add(interceptor);
  return () => {
    all.delete(interceptor);
    // A patch that someone has wrapped since must stay, and passes everything on.
    if (all.size > 0 || prototype[key] !== patch) return;
    if (original === Reflect.get(Object.getPrototypeOf(prototype), key)) Reflect.deleteProperty(prototype, key);
    else Reflect.set(prototype, key, original);
    delete holder[registryKey];
  };
}

/** Reads each form of `socket.connect`, the pair that `net.connect` passes among them. */
function readConnectArguments(args: unknown[]): { address: Address | undefined; options: object; onConnect: unknown } {
  const given = Array.isArray(args[0]) ? args[0] : args;
  const [first, second] = given;
  const options: { port?: unknown; host?: unknown } =
    typeof first === 'object' && first !== null ? first : { port: first, host: second };
  const port = Number(options.port);
  const host = typeof options.host === 'string' && options.host !== '' ? options.host : 'localhost';
  return { address: Number.isInteger(port) ? { host, port } : undefined, options, onConnect: given.at(-1) };
}

/** Modules capture `net.connect` and its like, but every connection ends up in these methods. */
export function patchNet(): (() => void)[] {
  return [
    intercept(Socket.prototype, 'connect', (socket, args) => {
      const process = processContext();
      if (!process) return false;
      const { address, options, onConnect } = readConnectArguments(args);
      if (!process.dial(socket, address, options)) return false;
      // What a TLS socket passes is the start of a handshake, which it does not make itself.
      if (typeof onConnect === 'function' && !('encrypted' in socket)) socket.once('connect', onConnect as () => void);
      return true;
    }),
    intercept(Socket.prototype, 'write', (socket) => processContext()?.isAlive === false || !admitWrite(socket)),
    intercept(Server.prototype, 'listen', (server) => {
      const process = processContext();
      if (process?.isAlive) process.serve(server);
      return process?.isAlive === false;
    }),
  ];
}
