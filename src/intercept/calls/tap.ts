import type { CallTap } from '../../sim/net/call-tap.js';
import { runPendingRequest } from '../http/pending-request.js';
import { Connection } from './connection.js';
import type { Gateway } from './gateway.js';

/** What one cluster's processes hand their connections and requests to. */
export function tapInto(gateway: () => Gateway): CallTap & { readonly gateway: Gateway } {
  return {
    get gateway() {
      return gateway();
    },
    listenTo: (splice) => new Connection(splice),
    request: runPendingRequest,
    provides: (address) => gateway().host.provided.has(address),
  };
}
