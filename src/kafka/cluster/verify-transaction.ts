import { Errors } from '../protocol/error-codes.js';
import { TRANSACTION_STATE_TOPIC, type TransactionalWrite } from './coordinator-host.js';
import type { PeerNode } from './interconnect.js';
import { coordinatorFor } from './internal-topics.js';
import type { NodeContext } from './node-context.js';
import { callPeer } from './peer-call.js';
import type { ReplicaManager } from './replication/replica-manager.js';
import type { TransactionCoordinator } from './transactions/transaction-coordinator.js';

interface TransactionPeer extends PeerNode {
  readonly transactions: Pick<TransactionCoordinator, 'admit'>;
}

export interface Verifier extends NodeContext<TransactionPeer> {
  readonly replicas: Pick<ReplicaManager, 'find'>;
}

/** See `CoordinatorHost.verifyTransaction`. Where there is nobody to ask, `done` is called before this returns. */
export function verifyTransaction(
  node: Verifier,
  write: TransactionalWrite,
  baseSequence: number,
  done: (errorCode: number) => void,
): void {
  const { producerId, producerEpoch, addsPartition, owner } = write;
  if (!addsPartition && !node.config.get('transaction.partition.verification.enable')) {
    done(Errors.NONE);
    return;
  }
  const replica = node.replicas.find(write.topic, write.partition);
  const verified =
    typeof replica === 'number'
      ? replica
      : replica.log.beginVerification({ producerId, producerEpoch, baseSequence, transactionsV2: addsPartition });
  if (typeof verified !== 'function') {
    done(verified ?? Errors.NONE);
    return;
  }
  const coordinator = coordinatorFor(node, TRANSACTION_STATE_TOPIC, write.transactionalId);
  if (!coordinator) {
    done(Errors.COORDINATOR_NOT_AVAILABLE);
    return;
  }
  callPeer(
    node,
    { to: coordinator.id, owner, serve: (peer, reply) => peer.transactions.admit(write, reply) },
    (code) => {
      if (code === Errors.NONE) verified();
      done(code === Errors.PRODUCER_FENCED ? Errors.INVALID_PRODUCER_EPOCH : code);
    },
  );
}
