import { Server, Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import { serverAt } from '../net/app-server.js';
import { firewall } from '../net/firewall.js';
import { testTraffic } from '../net/test-traffic.js';
import { trackedOf } from '../net/tracked-socket.js';
import { followFetch } from './fetch-channels.js';
import { patchHttp2 } from './http2-patches.js';
import { processContext } from './process-context.js';

/** Has `interceptor` see each call of a prototype's method, and change its arguments. True means that it has dealt with it. */
function intercept<T extends object>(
  prototype: T,
  key: keyof T,
  interceptor: (self: T, args: unknown[]) => boolean,
): void {
  const original = prototype[key] as (...args: unknown[]) => unknown;
  Reflect.set(prototype, key, function (this: T, ...args: unknown[]) {
    return interceptor(this, args) ? this : Reflect.apply(original, this, args);
  });
}

/** Set on a connection from the test to a simulated process. */
const LOCAL = Symbol.for('kafka-double.local-socket');

const pathOf = (first: unknown) => typeof first === 'string' && Number.isNaN(Number(first)) && { path: first };

/** Reads each form of `socket.connect`, the pair that `net.connect` passes among them. */
function readConnectArguments(args: unknown[]): { address: Address | undefined; options: object; onConnect: unknown } {
  const given = Array.isArray(args[0]) ? args[0] : args;
  const [first, second] = given;
  const options: { port?: unknown; host?: unknown } =
    typeof first === 'object' && first !== null ? first : { port: first, host: second, ...pathOf(first) };
  const port = Number(options.port ?? undefined);
  const host = typeof options.host === 'string' && options.host !== '' ? options.host : 'localhost';
  return { address: Number.isInteger(port) ? { host, port } : undefined, options, onConnect: given.at(-1) };
}

function connect(socket: Socket, args: unknown[]): boolean {
  const process = processContext();
  const { address, options, onConnect } = readConnectArguments(args);
  const server = address && serverAt(address, process);
  if (process) patchHttp2();
  else if (!server) testTraffic.count++;
  if (process?.dial(socket, address, options, server)) {
    // What a TLS socket passes is the start of a handshake, which it does not make itself.
    if (typeof onConnect === 'function' && !('encrypted' in socket)) socket.once('connect', onConnect as () => void);
    return true;
  }
  if (server && !process) server.connectedBy(Object.assign(socket, { [LOCAL]: true }));
  const ownServer = server?.boundAt?.port === address?.port ? undefined : server?.boundAt;
  const destination = server
    ? ownServer
    : process && address && firewall.route(address, 'encrypted' in socket, process);
  if (destination) {
    const callback = typeof onConnect === 'function' ? [onConnect] : [];
    args.splice(0, args.length, { ...options, ...destination }, ...callback);
  }
  return false;
}

/** Not a pipe, such as a child's input, nor a socket in memory, nor one that a server accepted. */
function isClientConnection(socket: Socket): boolean {
  const { _handle: handle, server } = socket as { _handle?: { getpeername?: unknown }; server?: unknown };
  return typeof handle?.getpeername === 'function' && !server;
}

function write(socket: Socket, [chunk]: unknown[]): boolean {
  const process = processContext();
  const hasBytes = typeof chunk === 'string' || ArrayBuffer.isView(chunk);
  let tracked = trackedOf(socket);
  if (!tracked && hasBytes && isClientConnection(socket)) {
    tracked = process?.sockets.secure(socket) ?? process?.sockets.borrow(socket, LOCAL in socket);
    if (!process && !(LOCAL in socket)) testTraffic.count++;
  } else if (!process && tracked?.isBorrowed && !tracked.isLocal) testTraffic.count++;
  // A client of the test's waits for the answer to whatever it has written, even for a process that is dead.
  if (process?.isAlive === false && !(hasBytes && tracked?.isBorrowed)) return true;
  return hasBytes && tracked?.admit(process) === false;
}

function listen(server: Server): boolean {
  const process = processContext();
  if (process?.isAlive) process.sockets.serve(server);
  return process?.isAlive === false;
}

/** Modules capture `net.connect` and its like, but every connection ends up in these methods. */
export function patchNet(): void {
  intercept(Socket.prototype, 'connect', connect);
  intercept(Socket.prototype, 'write', write);
  intercept(Socket.prototype, 'end', write);
  intercept(Server.prototype, 'listen', listen);
  followFetch();
}
