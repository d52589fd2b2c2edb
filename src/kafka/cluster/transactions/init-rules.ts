import { Errors } from '../../protocol/error-codes.js';
import { isExhausted, NO_EPOCH, type Producer, type TransactionMetadata } from './metadata.js';

/** What InitProducerId hands out, and the epoch with which it may be asked for again. */
export type Grant = Producer & Pick<TransactionMetadata, 'lastProducerEpoch'>;

/** `fence` aborts the open transaction, after which the producer asks again. A new producer claims nothing. */
export function judgeInit(
  current: TransactionMetadata,
  busy: boolean,
  claimed: Producer | undefined,
  nextProducerId: () => number | undefined,
): Grant | 'fence' | number {
  if (busy) return Errors.CONCURRENT_TRANSACTIONS;
  if (claimed && !isHolder(current, claimed)) return Errors.PRODUCER_FENCED;
  return current.state === 'Ongoing' ? 'fence' : grantEpoch(current, claimed, nextProducerId);
}

/** Whether a producer that names its id in InitProducerId holds this transactional id, or did until its epochs ran out. */
function isHolder(current: TransactionMetadata, claimed: Producer): boolean {
  return (
    current.producerEpoch === NO_EPOCH ||
    claimed.producerId === current.producerId ||
    (claimed.producerId === current.previousProducerId && isExhausted(claimed.producerEpoch))
  );
}

function grantEpoch(
  current: TransactionMetadata,
  claimed: Producer | undefined,
  nextProducerId: () => number | undefined,
): Grant | number {
  const { producerId, producerEpoch, lastProducerEpoch } = current;
  const isCurrent = !claimed || claimed.producerEpoch === producerEpoch || producerEpoch === NO_EPOCH;
  const retryEpoch = claimed ? producerEpoch : NO_EPOCH;

  if (isExhausted(producerEpoch)) {
    // Kafka trips over its own overflow check before it looks at the claim.
    if (!isCurrent) return Errors.UNKNOWN_SERVER_ERROR;
    const freshId = nextProducerId();
    if (freshId === undefined) return Errors.COORDINATOR_LOAD_IN_PROGRESS;
    return { producerId: freshId, producerEpoch: 0, lastProducerEpoch: retryEpoch };
  }
  if (isCurrent) return { producerId, producerEpoch: producerEpoch + 1, lastProducerEpoch: retryEpoch };
  if (claimed.producerEpoch === lastProducerEpoch) return { producerId, producerEpoch, lastProducerEpoch };
  return Errors.PRODUCER_FENCED;
}
