import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { serverAt } from '../net/app-server.js';
import type { ProcessScope } from '../processes/process-scope.js';
import type { Release } from '../time/holds.js';
import { processContext } from './process-context.js';

/** Fires on a socket once `fetch` could write to it. */
export const FETCH_IS_READY = Symbol.for('kafka-double.fetch-is-ready');

const unsent = new WeakMap<object, Release>();

export function holdUntilFetchIsReady(socket: Socket, process: ProcessScope): void {
  let release: Release | undefined;
  const end = () => release?.();
  socket.once('encrypted' in socket ? 'secureConnect' : 'connect', () => {
    release = process.hold('fetch to get ready', 'work');
  });
  socket.once(FETCH_IS_READY as never, end).once('close', end);
}

/** The test's request to an app is under way before it has a socket. */
function requestCreated({ request }: { request: { origin: string | URL } }): void {
  if (processContext() || !URL.canParse(String(request.origin))) return;
  const { hostname: host, port } = new URL(request.origin);
  const release = serverAt({ host, port: Number(port) })?.process.holdForClient('its request to be sent');
  if (release) unsent.set(request, release);
}

const requestSent = ({ request }: { request: object }) => unsent.get(request)?.();

/** Between its connection and its first request `fetch` may be compiling its parser, which only these channels show. */
const CHANNELS = {
  'undici:request:create': requestCreated,
  'undici:client:sendHeaders': requestSent,
  'undici:request:error': requestSent,
  'undici:client:beforeConnect': () => {
    const process = processContext();
    if (!process) return;
    process.isFetchDialling = true;
    // A connector of the app's own may dial later or never, and the next socket is then someone else's.
    void Promise.resolve().then(() => Object.assign(process, { isFetchDialling: false }));
  },
  'undici:client:connected': ({ socket }: { socket: Socket }) => socket.emit(FETCH_IS_READY),
};

export function followFetch(): void {
  for (const [name, listener] of Object.entries(CHANNELS)) subscribe(name, listener as (message: unknown) => void);
}
