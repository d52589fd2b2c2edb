import type Nock from 'nock';
import { InvalidOptionError, KafkaDoubleError } from '../../../base/errors.js';
import { type HttpRequest, isRegistryPath } from '../../../registry/rest/router.js';
import { HAS_OWN_OPERATIONS } from '../../../sim/node/nock-patches.js';
import type { RegistryHost } from '../host.js';
import type { Serve } from './incoming.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE'];

/** The URLs that registries answer at in this Node process. */
const taken = new Set<string>();
let isActiveForUs = false;

/** Answers at `url` until what it returns is called. Other paths of that host are left to the user's interceptors. */
export function mountOnNock(url: URL, host: RegistryHost, serve: Serve): () => void {
  const nock = loadNock();
  const prefix = url.pathname.replace(/\/+$/, '');
  const place = url.origin + prefix;
  if (taken.has(place)) {
    const cure = 'Stop that cluster first, and do not run such tests concurrently';
    throw new InvalidOptionError('options.url', `another schema registry answers at ${place}. ${cure}`);
  }
  if (!nock.isActive()) {
    nock.activate();
    isActiveForUs = true;
  }

  const isOurs = (path: string) => `${path}/`.startsWith(`${prefix}/`) && isRegistryPath(path.slice(prefix.length));
  const interceptors = METHODS.map((method) => {
    const scope = nock(url.origin).persist();
    const interceptor = scope.intercept(isOurs, method).query(true).optionally();
    let content: Pick<HttpRequest, 'body' | 'contentType' | 'accept'>;
    // This comes just before the reply, for which nock would parse what is called JSON, and throw where it is not.
    scope.on('request', ({ headers }, _interceptor, body) => {
      content = { body, contentType: headers['content-type'], accept: headers.accept };
      delete headers['content-type'];
    });
    interceptor.reply((path) => {
      const call = host.beginCall();
      const finish = call ? call.finish : (task: () => void) => task();
      const request = { method, path: path.slice(prefix.length) || '/', ...content };
      return new Promise<Nock.ReplyFnResult>((resolve, reject) =>
        serve({
          request,
          sender: call?.sender,
          owner: call?.sender ?? { presence: 'connected' },
          respond: ({ status, body, contentType }) =>
            finish(() => resolve([status, body, { 'content-type': contentType }])),
          disconnect: () => finish(() => reject(Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }))),
        }),
      );
    });
    return Object.assign(interceptor, { [HAS_OWN_OPERATIONS]: isOurs });
  });
  taken.add(place);

  return () => {
    for (const interceptor of interceptors) nock.removeInterceptor(interceptor);
    taken.delete(place);
    if (!isActiveForUs || taken.size > 0) return;
    isActiveForUs = false;
    if (nock.activeMocks().length === 0) nock.restore();
  };
}

function loadNock(): typeof Nock {
  if (process.env.NOCK_OFF === 'true')
    throw new KafkaDoubleError('schemaRegistry({ url }) needs nock, but NOCK_OFF is set');
  let cause: unknown;
  try {
    const nock = require('nock');
    // Version 15 is an ES module, which some loaders refuse and others give in another shape.
    if (typeof nock === 'function') return nock;
  } catch (error) {
    cause = error;
  }
  const cure = 'Run "npm install --save-dev nock@14", or leave url out and give the app registry.url';
  throw new KafkaDoubleError(`schemaRegistry({ url }) needs nock 14, and no later version. ${cure}`, { cause });
}
