import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { Duplex } from 'node:stream';
import { privateKey } from '../processes/process-scope.js';
import { outsideProcesses } from './current-process.js';
import { hostRealm, oncePerThread } from './host-realm.js';
import { processContext } from './process-context.js';

const state = oncePerThread('http2-patches', () => ({ isPatched: false }));

/** Makes each stream that a process opens wait to be sent. It does nothing until someone has loaded node:http2. */
export function patchHttp2(): void {
  const { moduleLoadList } = hostRealm.process as unknown as { moduleLoadList: string[] };
  if (state.isPatched || !moduleLoadList.includes('NativeModule http2')) return;
  state.isPatched = true;
  const prototype = outsideProcesses(sessionPrototype);
  const { request } = prototype;
  prototype.request = function (this: ClientHttp2Session, ...args) {
    const process = processContext();
    const key = privateKey(this, 'kPendingRequestCalls');
    if (!process || !key) return request.apply(this, args);
    // A session that is connecting keeps what would submit a stream in this list.
    const [others, submits] = [Reflect.get(this, key), [] as (() => void)[]];
    Reflect.set(this, key, submits);
    Object.defineProperty(this, 'connecting', { value: true, configurable: true });
    let stream: ClientHttp2Stream;
    try {
      stream = request.apply(this, args);
    } finally {
      Reflect.deleteProperty(this, 'connecting');
      Reflect.set(this, key, others);
    }
    if (process.isAlive) process.sockets.callOverHttp2(this, stream, () => submits[0]?.());
    return stream;
  };
}

/** Node does not export the class. */
function sessionPrototype(): ClientHttp2Session {
  const http2: typeof import('node:http2') = require('node:http2');
  const createConnection = () => new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  const session = http2.connect('http://localhost', { createConnection }).on('error', () => {});
  session.destroy();
  return Object.getPrototypeOf(session);
}
