import { Errors } from '../../protocol/error-codes.js';
import type { CoordinatorHost, TopicPartition } from '../coordinator-host.js';
import type { TransactionMetadata } from './metadata.js';

export interface MarkerRound {
  readonly transactionalId: string;
  readonly prepared: TransactionMetadata;
  readonly coordinatorEpoch: number;
}

/**
 * Sends a prepared transaction's markers, each as a step of its own. `written` hears of those that arrive. One that is
 * refused for good has met a newer coordinator's work, and is left to it. Returns a function that gives up.
 */
export function sendMarkers(
  host: CoordinatorHost,
  { transactionalId, prepared, coordinatorEpoch }: MarkerRound,
  written: (partition: TopicPartition) => void,
): () => void {
  const { producerId, producerEpoch, transactionVersion } = prepared;
  const committed = prepared.state === 'PrepareCommit';
  const marker = { producerId, producerEpoch, committed, coordinatorEpoch, transactionVersion };
  const cancellers: (() => void)[] = [];
  let cancelled = false;

  for (const partition of prepared.partitions) {
    const send = () => {
      if (cancelled) return;
      const cancel = host.sendMarker({ ...marker, ...partition }, (errorCode) => {
        if (!cancelled && errorCode === Errors.NONE) written(partition);
      });
      cancellers.push(cancel);
    };
    host.clock.defer(() => {
      if (!cancelled)
        host.steps.pass({ name: 'txn-markers', broker: host.brokerId, transactionalId, ...partition }, send);
    });
  }
  return () => {
    cancelled = true;
    for (const cancel of cancellers) cancel();
  };
}
