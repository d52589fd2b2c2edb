import { Errors } from '../../../protocol/error-codes.js';

/** The first version of each API whose clients know PRODUCER_FENCED. */
const FENCED_SINCE = { InitProducerId: 4, AddPartitionsToTxn: 2, AddOffsetsToTxn: 2, EndTxn: 2 };

export function errorForVersion(api: keyof typeof FENCED_SINCE, version: number, errorCode: number): number {
  return errorCode === Errors.PRODUCER_FENCED && version < FENCED_SINCE[api]
    ? Errors.INVALID_PRODUCER_EPOCH
    : errorCode;
}
