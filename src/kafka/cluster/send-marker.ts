import { Errors, isRetriable } from '../protocol/error-codes.js';
import { NO_LEADER } from './controller/metadata.js';
import type { MarkerWrite } from './coordinator-host.js';
import type { PeerNode } from './interconnect.js';
import type { NodeContext } from './node-context.js';
import { callPeer } from './peer-call.js';

interface MarkerWriter extends PeerNode {
  writeMarker(marker: MarkerWrite, done: (errorCode: number) => void): void;
}

export type MarkerSender = NodeContext<MarkerWriter>;

/** See `CoordinatorHost.sendMarker`. Where Kafka retries on a timer, this does when something has changed. */
export function sendMarker(node: MarkerSender, marker: MarkerWrite, done: (errorCode: number) => void): () => void {
  const { interconnect } = node;
  let state: 'waiting' | 'in flight' | 'over' = 'waiting';
  let changedSinceSent = false;

  function giveUp(): void {
    state = 'over';
    stopListening();
    stopWatchingSelf();
  }

  function finish(errorCode: number): void {
    giveUp();
    done(errorCode);
  }

  function answered(errorCode: number): void {
    if (state === 'over') return;
    state = 'waiting';
    if (!isRetriable(errorCode)) finish(errorCode);
    else if (changedSinceSent || errorCode === Errors.REQUEST_TIMED_OUT) attempt();
  }

  function attempt(): void {
    changedSinceSent = true;
    if (state !== 'waiting') return;
    const leader = node.metadata.partition(marker.topic, marker.partition)?.leader;
    // Kafka takes a partition without a leader for a deleted one, which leaves the transaction hanging there.
    if (leader === undefined || leader === NO_LEADER) finish(Errors.NONE);
    else if (interconnect.node(leader)?.serving && interconnect.connects(node.id, leader)) {
      state = 'in flight';
      changedSinceSent = false;
      callPeer(node, { to: leader, serve: (peer, reply) => peer.writeMarker(marker, reply) }, answered);
    }
  }

  const stopListening = interconnect.anythingChanged.listen(attempt);
  const stopWatchingSelf = node.onShutdown(stopListening);
  node.clock.defer(attempt);
  return giveUp;
}
