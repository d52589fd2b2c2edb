import { Errors } from '../../protocol/error-codes.js';
import { GroupError } from '../groups/group-error.js';
import type { InFlight, InFlightRecord, Span } from './in-flight.js';
import { Delivery } from './state/state-batches.js';

/** A gap is an offset at which the client found no record for its application. */
export const AcknowledgeType = { gap: 0, accept: 1, release: 2, reject: 3, renew: 4 } as const;

export interface Acknowledgement extends Span {
  /** One for all of the offsets, or one for each. */
  readonly acknowledgeTypes: readonly number[];
}

export function areWellFormed(acknowledgements: readonly Acknowledgement[], mayRenew: boolean): boolean {
  const highestType = mayRenew ? AcknowledgeType.renew : AcknowledgeType.reject;
  return acknowledgements.every(
    ({ firstOffset, lastOffset, acknowledgeTypes: types }, index) =>
      firstOffset <= lastOffset &&
      firstOffset >= (acknowledgements[index - 1]?.lastOffset ?? -1) &&
      (types.length === 1 || types.length === lastOffset - firstOffset + 1) &&
      types.every((type) => type >= 0 && type <= highestType),
  );
}

/** Each record that is acknowledged, with its type. Throws unless the member holds them all. */
export function resolve(
  inFlight: InFlight,
  memberId: string,
  acknowledgements: readonly Acknowledgement[],
): Map<InFlightRecord, number> {
  const types = new Map<InFlightRecord, number>();
  for (const acknowledgement of acknowledgements) {
    const { firstOffset, lastOffset, acknowledgeTypes } = acknowledgement;
    if (lastOffset < inFlight.startOffset) continue;
    if (lastOffset >= inFlight.endOffset) {
      const errorCode = inFlight.records.length === 0 ? Errors.INVALID_RECORD_STATE : Errors.INVALID_REQUEST;
      throw new GroupError(errorCode, `The record at offset ${lastOffset} has not been delivered.`);
    }
    for (const record of inFlight.within(acknowledgement)) {
      const isHeld = record.deliveryState === Delivery.acquired && record.lock?.memberId === memberId;
      if (!isHeld || (types.get(record) ?? AcknowledgeType.renew) !== AcknowledgeType.renew) {
        throw new GroupError(
          Errors.INVALID_RECORD_STATE,
          `The member does not hold the record at offset ${record.offset}.`,
        );
      }
      types.set(
        record,
        acknowledgeTypes[acknowledgeTypes.length > 1 ? record.offset - firstOffset : 0] ?? AcknowledgeType.gap,
      );
    }
  }
  return types;
}
