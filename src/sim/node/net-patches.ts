import { Server, Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import { serverAt } from '../net/app-server.js';
import { trackedOf } from '../net/tracked-socket.js';
import { followFetch } from './fetch-channels.js';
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

/** Reads each form of `socket.connect`, the pair that `net.connect` passes among them. */
function readConnectArguments(args: unknown[]): { address: Address | undefined; options: object; onConnect: unknown } {
  const given = Array.isArray(args[0]) ? args[0] : args;
  const [first, second] = given;
  const options: { port?: unknown; host?: unknown } =
    typeof first === 'object' && first !== null ? first : { port: first, host: second };
  const port = Number(options.port ?? undefined);
  const host = typeof options.host === 'string' && options.host !== '' ? options.host : 'localhost';
  return { address: Number.isInteger(port) ? { host, port } : undefined, options, onConnect: given.at(-1) };
}

function connect(socket: Socket, args: unknown[]): boolean {
  const process = processContext();
  const { address, options, onConnect } = readConnectArguments(args);
  const server = address && serverAt(address, process);
  if (process?.dial(socket, address, options, server)) {
    // What a TLS socket passes is the start of a handshake, which it does not make itself.
    if (typeof onConnect === 'function' && !('encrypted' in socket)) socket.once('connect', onConnect as () => void);
    return true;
  }
  if (server && !process) server.connectedBy(Object.assign(socket, { [LOCAL]: true }));
  if (server?.boundAt && server.boundAt.port !== address?.port) {
    const callback = typeof onConnect === 'function' ? [onConnect] : [];
    args.splice(0, args.length, { ...options, ...server.boundAt }, ...callback);
  }
  return false;
}

/** Not a pipe, such as a child's input, nor a socket in memory, nor one that a server accepted. */
function isClientConnection(socket: Socket): boolean {
  const { _handle: handle, server } = socket as { _handle?: { getpeername?: unknown }; server?: unknown };
  return typeof handle?.getpeername === 'function' && !server;
}

function write(socket: Socket, [chunk, encoding]: unknown[]): boolean {
  const process = processContext();
  if (process?.isAlive === false) return true;
  if (typeof chunk !== 'string' && !ArrayBuffer.isView(chunk)) return false;
  const tracked =
    trackedOf(socket) ??
    (process && isClientConnection(socket) ? process.sockets.adopt(socket, LOCAL in socket) : undefined);
  if (!tracked) return false;
  const bytes =
    typeof chunk === 'string'
      ? Buffer.from(chunk, typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined)
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return !tracked.admit(process, bytes);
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
