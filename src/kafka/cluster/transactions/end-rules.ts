import { Errors } from '../../protocol/error-codes.js';
import { isComplete, MAX_EPOCH, type Producer, TRANSACTIONS_V2, type TransactionMetadata } from './metadata.js';

export interface EndRequest extends Producer {
  readonly committed: boolean;
  /** The protocol that the request's version stands for. */
  readonly transactionVersion: number;
}

/** `prepare` ends the transaction. An error code is the whole answer: NONE for a retry of what is already done. */
export type EndVerdict = 'prepare' | number;

/** `busy` says that a change is being stored, or markers are being written. */
export function judgeEnd(current: TransactionMetadata, busy: boolean, request: EndRequest): EndVerdict {
  return (request.transactionVersion >= TRANSACTIONS_V2 ? judgeV2 : judgeV1)(current, busy, request);
}

/** All transactions share the epoch, so a late request cannot be told from a timely one. */
function judgeV1(current: TransactionMetadata, busy: boolean, request: EndRequest): EndVerdict {
  if (request.producerId !== current.producerId) return Errors.INVALID_PRODUCER_ID_MAPPING;
  if (request.producerEpoch !== current.producerEpoch) return Errors.PRODUCER_FENCED;
  if (busy) return Errors.CONCURRENT_TRANSACTIONS;
  return current.state === 'Ongoing' ? 'prepare' : judgeRetry(current, request);
}

/** Ending a transaction moves the epoch, so a retry is exactly one epoch behind. */
function judgeV2(current: TransactionMetadata, busy: boolean, request: EndRequest): EndVerdict {
  if (busy) return Errors.CONCURRENT_TRANSACTIONS;
  const retriesLastEpoch =
    request.producerId === current.previousProducerId &&
    request.producerEpoch === MAX_EPOCH - 1 &&
    current.producerEpoch === 0;
  if (request.producerId !== current.producerId && !retriesLastEpoch) return Errors.INVALID_PRODUCER_ID_MAPPING;

  const isRetry = retriesLastEpoch || request.producerEpoch + 1 === current.producerEpoch;
  if (isRetry && isComplete(current)) return judgeRetry(current, request);
  if (request.producerEpoch !== current.producerEpoch) return Errors.PRODUCER_FENCED;
  // A client cannot know whether a failed write began a transaction, so it may abort where there is none.
  return current.state === 'Ongoing' || !request.committed ? 'prepare' : Errors.INVALID_TXN_STATE;
}

function judgeRetry({ state }: TransactionMetadata, { committed }: EndRequest): number {
  return state === (committed ? 'CompleteCommit' : 'CompleteAbort') ? Errors.NONE : Errors.INVALID_TXN_STATE;
}
