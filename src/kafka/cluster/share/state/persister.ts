import type { Owner, Timer } from '../../../../base/clock.js';
import { Errors } from '../../../protocol/error-codes.js';
import { SHARE_STATE_TOPIC } from '../../coordinator-host.js';
import { GroupError } from '../../groups/group-error.js';
import type { PeerNode } from '../../interconnect.js';
import { autoCreateTopic, coordinatorFor } from '../../internal-topics.js';
import type { NodeContext } from '../../node-context.js';
import { callPeer } from '../../peer-call.js';
import type { ShareCoordinator } from './share-coordinator.js';
import { coordinatorKey, type ShareKey } from './state-records.js';
import type { StateShard } from './state-shard.js';

/** The pauses between Kafka's five attempts. */
const BACKOFFS_MS = [1000, 2000, 4000, 8000];
const RETRIED: readonly number[] = [
  Errors.COORDINATOR_NOT_AVAILABLE,
  Errors.COORDINATOR_LOAD_IN_PROGRESS,
  Errors.NOT_COORDINATOR,
  Errors.UNKNOWN_TOPIC_OR_PARTITION,
  Errors.NETWORK_EXCEPTION,
];

interface SharePeer extends PeerNode {
  readonly shareCoordinator: Pick<ShareCoordinator, 'run'>;
}

/** A broker that calls share coordinators. */
export type ShareStateClient = NodeContext<SharePeer>;

export interface StateCall<T> {
  readonly key: ShareKey;
  /** The client that is kept waiting. */
  readonly owner: Owner;
  operation(shard: StateShard): T;
}

/**
 * Runs an operation on the key's share coordinator, wherever that is. Besides Kafka's attempts it makes one whenever
 * the cluster changes, since a clock that stands still would never end a pause. `done` is not called before this returns.
 */
export function callShareCoordinator<T>(
  node: ShareStateClient,
  { key, owner, operation }: StateCall<T>,
  done: (outcome: T | GroupError) => void,
): void {
  const backoffsMs = [...BACKOFFS_MS];
  let pause: Timer | undefined;
  let isInFlight = true;
  let changedSinceSent = false;

  function send(): void {
    isInFlight = true;
    changedSinceSent = false;
    const to = coordinatorFor(node, SHARE_STATE_TOPIC, coordinatorKey(key))?.id;
    let outcome: T | GroupError = new GroupError(Errors.COORDINATOR_NOT_AVAILABLE);
    if (to === undefined) {
      answered(outcome);
      return;
    }
    const serve = (peer: SharePeer, reply: (errorCode: number) => void) =>
      peer.shareCoordinator.run(key, operation, (result) => {
        outcome = result;
        reply(Errors.NONE);
      });
    callPeer(node, { to, owner, serve }, (code) => answered(code === Errors.NONE ? outcome : new GroupError(code)));
  }

  function answered(outcome: T | GroupError): void {
    isInFlight = false;
    const isRetried = outcome instanceof GroupError && RETRIED.includes(outcome.code);
    if (isRetried && (pause || startPause())) {
      if (changedSinceSent) send();
      return;
    }
    pause?.cancel();
    stopListening();
    stopWatchingSelf();
    done(outcome);
  }

  function startPause(): boolean {
    const delayMs = backoffsMs.shift();
    if (delayMs === undefined) return false;
    pause = node.clock.deadline({ kind: 'timeout', delayMs, owners: () => [owner] }, () => {
      pause = undefined;
      if (!isInFlight) send();
    });
    return true;
  }

  const stopListening = node.interconnect.anythingChanged.listen(() => {
    changedSinceSent = true;
    if (!isInFlight) send();
  });
  const stopWatchingSelf = node.onShutdown(stopListening);
  if (!node.metadata.topic(SHARE_STATE_TOPIC)) autoCreateTopic(node, SHARE_STATE_TOPIC, owner);
  node.clock.defer(send);
}
