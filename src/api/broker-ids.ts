import { UnsupportedOnTargetError } from '../base/errors.js';
import { checkInteger, invalid } from './handles/arguments.js';

/** Ids have 32 bits, and the controller takes one above the brokers'. */
const HIGHEST_ID = 2 ** 31 - 2;

/** The option `brokers`: a count, or the ids themselves. */
export function readBrokerIds(brokers: unknown): number[] {
  if (!Array.isArray(brokers)) {
    checkInteger('brokers', brokers, 1);
    return Array.from({ length: Number(brokers) }, (_, index) => index + 1);
  }
  const ids: number[] = [...brokers];
  const fits = (id: number, index: number) => Number.isInteger(id) && id > (ids[index - 1] ?? -1) && id <= HIGHEST_ID;
  if (ids.length > 0 && ids.every(fits)) return ids;
  throw invalid('brokers', `a count, or ids from 0 to ${HIGHEST_ID} in ascending order, such as [0, 1, 2]`, brokers);
}

/** A cluster that someone else runs has the ids that it has. */
export function checkExternalIds(chosen: readonly number[] | undefined, actual: readonly number[]): void {
  if (chosen === undefined || chosen.join() === actual.join()) return;
  throw new UnsupportedOnTargetError(`"brokers: [${chosen.join(', ')}]"`, 'external', `it has [${actual.join(', ')}]`);
}
