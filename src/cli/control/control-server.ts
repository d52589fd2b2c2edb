import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { HttpError, toHttpError } from './http-error.js';
import { readJsonBody } from './json-body.js';
import { fieldsFor, findRoute, type Reply, type Route } from './router.js';
import { refuseWebPages } from './web-pages.js';

const JSON_TYPE = 'application/json';
const ALWAYS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff', 'x-frame-options': 'DENY' };
/** For a request to arrive. An answer may take as long as it likes. */
const REQUEST_TIMEOUT_MS = 30_000;

export interface ControlSetup {
  readonly host: string;
  readonly port: number;
  /** The names, besides localhost, by which clients know this machine. */
  readonly ownNames: readonly string[];
  routes(): Promise<readonly Route[]>;
}

export interface ControlServer {
  readonly port: number;
  close(): void;
}

export async function startControlServer(setup: ControlSetup): Promise<ControlServer> {
  const options = { requestTimeout: REQUEST_TIMEOUT_MS, requireHostHeader: false };
  const server = createServer(options, (request, response) => {
    answer(setup, request, response)
      .then((reply) => send(response, reply))
      .catch((error) => {
        const refusal = toHttpError(error);
        send(response, { status: refusal.status, json: refusal }, refusal.headers);
      });
  });
  server.on('clientError', refuseUnreadable);
  await once(server.listen({ host: setup.host, port: setup.port, exclusive: true }), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => server.close().closeAllConnections(),
  };
}

async function answer({ routes, ownNames }: ControlSetup, request: IncomingMessage, response: ServerResponse) {
  refuseWebPages(request.headers, ownNames);
  const [, path = '', query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
  const { route, id } = findRoute(await routes(), request.method ?? '', path);
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const fields = fieldsFor(route, new URLSearchParams(query), await readJsonBody(request));
  return route.handle({ id, fields, signal: gone.signal });
}

function send(response: ServerResponse, reply: Reply, headers: HttpError['headers'] = {}): void {
  const [status = 200, type, text] =
    'json' in reply ? [reply.status, JSON_TYPE, `${JSON.stringify(reply.json)}\n`] : [200, reply.type, reply.text];
  const content = { 'content-type': `${type}; charset=utf-8`, 'content-length': Buffer.byteLength(text) };
  response.writeHead(status, { ...ALWAYS, ...content, ...headers }).end(text);
}

function refuseUnreadable(error: NodeJS.ErrnoException, socket: Duplex): void {
  const refusal = new HttpError(
    'invalid',
    `This is the control port, and it cannot read that as HTTP (${error.code}).`,
  );
  const head = `HTTP/1.1 400 Bad Request\r\ncontent-type: ${JSON_TYPE}\r\nconnection: close`;
  if (socket.writable) socket.end(`${head}\r\n\r\n${JSON.stringify(refusal)}\n`, () => socket.destroy());
  else socket.destroy();
}
