import { InvalidOptionError } from '../base/errors.js';
import type { Dropped } from './entries.js';
import { counted } from './words.js';

export function describeDropped({ count, limit }: Dropped): string {
  return `${counted(count, 'earlier event')} dropped, to keep the history within its limit of ${limit}`;
}

/** For a check that would be a guess on part of a history. `need` completes "This check needs …". */
export function incompleteHistory(need: string, { count, limit }: Dropped): InvalidOptionError {
  return new InvalidOptionError(
    'historyLimit',
    `this check needs ${need}, but the limit of ${limit} has dropped ${counted(count, 'event')}. Raise it, or leave it out.`,
  );
}
