import type { Caller, Splice } from '../../sim/net/call-tap.js';
import { Awaited } from '../../sim/processes/awaited.js';
import { PATIENCE_MS } from './call-queue.js';
import { gatewayOf } from './gateway.js';
import type { Peer } from './server.js';
import type { ServerLine } from './server-line.js';

/**
 * Ends a connection in turn with the calls on others, and lets the next one wait until the server has closed its end too.
 * By then it has rolled back the session's transaction, and let go of its locks.
 */
export function closeInTurn(
  connection: Peer & { readonly splice: Splice; readonly line: ServerLine },
  caller: Caller,
  closed: () => void,
): void {
  const { splice, line, protocol } = connection;
  const { queue, servers } = gatewayOf(caller);
  const server = servers.at(splice.address);
  const awaited = new Awaited(caller);
  const isActive = () => (protocol.hasSession ? awaited.isRecent : awaited.mayGoOn);
  queue.add({
    hold: { owner: { name: caller.name }, kind: 'uncertain', name: 'a connection to close', isActive },
    patienceMs: PATIENCE_MS.database,
    async run() {
      awaited.heard();
      splice.endToServer();
      await line.closing;
      server.peers.delete(connection);
      closed();
      await server.settle();
      return undefined;
    },
  });
}
