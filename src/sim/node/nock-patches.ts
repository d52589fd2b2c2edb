import { NockCall, type NockRouter } from '../net/nock-call.js';
import { oncePer } from './host-realm.js';
import { processContext } from './process-context.js';

/** Set on the interceptors of a server that takes its requests through the pipeline itself. */
export const HAS_OWN_OPERATIONS = Symbol.for('kafka-double.has-own-operations');

/** Makes each request that nock answers for a process a call. It does nothing unless nock is active. */
export function patchNock(): void {
  const { ClientRequest }: typeof import('node:http') = require('node:http');
  if (ClientRequest.name !== 'OverriddenClientRequest') return;
  const { prototype } = routerClass() ?? {};
  if (prototype) oncePer(prototype, 'nock-patches', () => patch(prototype));
}

function patch(prototype: NockRouter): void {
  const { startPlayback } = prototype;
  prototype.startPlayback = function (this: NockRouter) {
    const process = processContext();
    const path = this.req.path.replace(/\?.*/s, '');
    const isServed = this.interceptors.some((one) => Reflect.get(one, HAS_OWN_OPERATIONS)?.(path));
    if (!process || isServed) return startPlayback.call(this);
    this.playbackStarted = true;
    if (process.isAlive) process.tap.request(new NockCall(this, () => startPlayback.call(this), process), process);
  };
}

/** The copy that is loaded, which need not be the one that this package would find. */
function routerClass(): { prototype: NockRouter } | undefined {
  const file = Object.keys(require.cache ?? {}).find((path) => /nock.lib.intercepted_request_router\.js$/.test(path));
  return file === undefined ? undefined : require(file).InterceptedRequestRouter;
}
