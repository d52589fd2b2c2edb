import type { Owner, Timer } from '../../base/clock.js';
import { Errors } from '../protocol/error-codes.js';
import type { PeerNode } from './interconnect.js';
import type { NodeContext } from './node-context.js';

/** Kafka's `request.timeout.ms`: how long one broker waits for another. */
export const PEER_TIMEOUT_MS = 30_000;

interface PeerRequest<Peer> {
  readonly to: number;
  /** The client that is kept waiting, if any. */
  readonly owner?: Owner;
  serve(peer: Peer, reply: (errorCode: number) => void): void;
}

/**
 * A request from one broker to another. It gets NETWORK_EXCEPTION at once from a peer that is down or dies, and after
 * a timeout where the link stays silent. `done` is called once, and never before this returns.
 */
export function callPeer<Peer extends PeerNode>(
  node: NodeContext<Peer>,
  { to, owner, serve }: PeerRequest<Peer>,
  done: (errorCode: number) => void,
): void {
  const { interconnect, clock } = node;
  let servedBy: Peer | undefined;
  let answer: number | undefined;
  let silence: Timer | undefined;
  let finished = false;

  function finish(errorCode: number): void {
    finished = true;
    silence?.cancel();
    stopListening();
    stopWatchingSelf();
    done(errorCode);
  }

  function proceed(): void {
    if (finished) return;
    const peer = servedBy ?? interconnect.node(to);
    if (!interconnect.connects(node.id, to)) {
      const deadline = { kind: 'timeout', delayMs: PEER_TIMEOUT_MS, owners: () => [owner] } as const;
      silence ??= clock.deadline(deadline, () => finish(Errors.NETWORK_EXCEPTION));
    } else if (answer !== undefined) finish(answer);
    else if (!peer?.serving) finish(Errors.NETWORK_EXCEPTION);
    else if (!servedBy) {
      servedBy = peer;
      serve(peer, (errorCode) => {
        answer = errorCode;
        clock.defer(proceed);
      });
    }
  }

  const stopListening = interconnect.linksChanged.listen(proceed);
  const stopWatchingSelf = node.onShutdown(stopListening);
  clock.defer(proceed);
}
