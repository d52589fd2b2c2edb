import type { ConnectionOptions, TLSSocket } from 'node:tls';
import type { MemoryRoute } from '../../sim/net/memory-socket.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import type { Release } from '../../sim/time/holds.js';
import type { Endpoint, ListenerSet } from '../kafka/listener-set.js';
import type { TlsPolicy } from './tls/accept-tls.js';
import { dropTlsHandle, type Rehearsal, rehearseHandshake } from './tls/memory-tls.js';

interface Dial {
  readonly socket: TLSSocket;
  readonly options: ConnectionOptions;
  readonly listenerSet: ListenerSet;
  readonly endpoint: Endpoint;
  readonly policy: TlsPolicy;
  hold(name: string): Release;
}

/** Puts a TLS handshake before an in-memory connection. The clock stands still for it, as for any real work. */
export function withHandshake(
  route: MemoryRoute,
  { socket, options, listenerSet, endpoint, policy, hold }: Dial,
): MemoryRoute {
  let outcome: Rehearsal | undefined;
  const waiting: (() => void)[] = [];
  dropTlsHandle(socket);
  const finish = hold('a TLS handshake');
  void outsideProcesses(async () => {
    outcome = await rehearseHandshake(options, policy).catch((error) => ({ refusal: String(error), error }));
    for (const task of waiting) route.toCluster(task);
    finish();
  });
  return {
    ...route,
    toCluster: (task) => (outcome ? route.toCluster(task) : void waiting.push(task)),
    accept(wire) {
      if (!outcome || !listenerSet.answers(endpoint.broker)) return undefined;
      if ('refusal' in outcome) {
        listenerSet.noteRefusal(endpoint, outcome.refusal);
        return outcome.error;
      }
      const { certificate, facts } = outcome;
      socket.once('ready', () => Object.assign(socket, facts, { secureConnecting: false }).emit('secureConnect'));
      return listenerSet.accept(endpoint, wire, { certificate });
    },
  };
}

/** A TLS listener hangs up on the first bytes that are not TLS. */
export function withoutHandshake(route: MemoryRoute, listenerSet: ListenerSet, endpoint: Endpoint): MemoryRoute {
  let isRefused = false;
  const accept: MemoryRoute['accept'] = (wire) => {
    const close = () => {
      if (isRefused) return;
      isRefused = true;
      listenerSet.noteRefusal(endpoint, 'the TLS handshake failed: the client does not speak TLS');
      wire.close();
    };
    return listenerSet.answers(endpoint.broker) ? { received: close, hungUp: close, drained() {} } : undefined;
  };
  return { ...route, accept };
}
