import type { IncomingMessage, ServerResponse } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { Duplex } from 'node:stream';
import { LOOPBACK } from '../../../base/address.js';
import { InvalidOptionError } from '../../../base/errors.js';
import { messageOf, RegistryError } from '../../../registry/errors.js';
import { type Answer, errorAnswer, MAX_BODY_BYTES, tooLarge } from '../../../registry/rest/router.js';
import type { Service } from '../../../sim/net/service.js';
import type { Sender } from '../host.js';
import type { Serve } from './incoming.js';

/** Names that nobody can register in public DNS, and so cannot point at this machine from a web page. */
const PRIVATE_NAME = /^[^.]+$|\.(localhost|internal|local|test)$/i;

export interface HttpServer {
  readonly url: string;
  readonly port: number;
  /** The same server, for simulated processes. */
  readonly inMemory: Service;
  close(): void;
}

export async function listen(host: string, port: number, serve: Serve): Promise<HttpServer> {
  const http: typeof import('node:http') = require('node:http');
  const senders = new WeakMap<object, Sender>();
  const isLoopback = /^(127\.|::1$|localhost$)/.test(host);

  const server = http.createServer((request, response) => {
    const sender = senders.get(request.socket);
    // A pooled socket would pass from one simulated process to the next.
    if (sender) response.setHeader('connection', 'close');
    const refusal = webPageRefusal(request, isLoopback);
    if (refusal) return send(response, errorAnswer(refusal));
    readBody(request, (body) => {
      if (body === undefined) return send(response, errorAnswer(tooLarge()));
      const { method = 'GET', url: path = '/', headers, socket } = request;
      serve({
        request: { method, path, body, contentType: headers['content-type'], accept: headers.accept },
        sender,
        owner: sender ?? {
          get presence() {
            return socket.destroyed ? 'gone' : 'connected';
          },
        },
        respond: (answer) => send(response, answer),
        disconnect: () => socket.destroy(),
      });
    });
  });
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, host, resolve)).catch(
    (error) => {
      const option = /EADDRINUSE|EACCES/.test(error.code) ? 'options.port' : 'options.host';
      throw new InvalidOptionError(option, `the schema registry cannot listen on ${host}:${port}: ${messageOf(error)}`);
    },
  );

  const bound = (server.address() as AddressInfo).port;
  const name = host === '0.0.0.0' || host === '::' ? LOOPBACK : isIP(host) === 6 ? `[${host}]` : host;
  return {
    url: `http://${name}:${bound}`,
    port: bound,
    inMemory(wire, process) {
      const socket = new Duplex({
        read() {},
        writev(chunks, done) {
          wire.write(chunks.map(({ chunk }) => chunk));
          done();
        },
        final(done) {
          done();
          socket.destroy();
        },
        destroy(error, done) {
          wire.close();
          done(error);
        },
      });
      senders.set(socket, process);
      server.emit('connection', socket);
      // What was sent before a hang-up still lands.
      return { received: (chunk) => socket.push(chunk), drained() {}, hungUp: () => socket.push(null) };
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Any page that the developer has open can send requests to loopback, also under a name of its own. */
function webPageRefusal({ headers }: IncomingMessage, isLoopback: boolean): RegistryError | undefined {
  if (headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none') {
    return new RegistryError(403, 'The registry takes no requests from web pages');
  }
  const name = (headers.host ?? 'localhost').replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  if (!isLoopback || isIP(name) !== 0 || PRIVATE_NAME.test(name)) return undefined;
  return new RegistryError(403, 'On loopback the registry answers to no public host name. Use 127.0.0.1 or localhost');
}

/** `undefined` for a body that is too large, which is read to its end so that the client hears why. */
function readBody(request: IncomingMessage, then: (body: string | undefined) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  });
  request.on('end', () => then(size <= MAX_BODY_BYTES ? Buffer.concat(chunks).toString() : undefined));
}

function send(response: ServerResponse, { status, contentType, body }: Answer): void {
  const headers = {
    'content-type': contentType,
    'content-length': Buffer.byteLength(body),
    'x-content-type-options': 'nosniff',
  };
  response.writeHead(status, headers).end(body);
}
