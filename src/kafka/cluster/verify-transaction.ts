import { Errors } from '../protocol/error-codes.js';
import type { BrokerNode } from './broker-node.js';
import { TRANSACTION_STATE_TOPIC, type TransactionalWrite } from './coordinator-host.js';
import { coordinatorFor } from './internal-topics.js';
import { callPeer } from './peer-call.js';

/** See `CoordinatorHost.verifyTransaction`. Where there is nobody to ask, `done` is called before this returns. */
export function verifyTransaction(
  node: BrokerNode,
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
