import { listOf, printable } from '../../history/words.js';
import { type Ignored, isIgnored } from './baseline.js';
import { type EmptyStatement, labelOf, type Observation } from './effect.js';

/** Where the scenario's records and rows have not made the app do its work, so that no fault there could show. */
export interface UnusedInput {
  /** Set where that is rather a mistake in the scenario. */
  readonly shortfall: string | undefined;
  readonly warnings: readonly string[];
}

export function unusedInputOf(seen: Observation, ignored: Ignored): UnusedInput {
  const { unreadTopics, readTopics, emptyStatements, seedData } = seen;
  const instead = readTopics.length > 0 ? ` It reads ${listOf(readTopics)}.` : '';
  const unread = unreadTopics
    .filter((topic) => !isIgnored(ignored, topic))
    .map(
      (topic) => `The app never reads the input in topic ${topic}.${instead} Correct that name, or ignore ${topic}.`,
    );
  const seeded = [...(seedData?.changes.values() ?? [])].filter(({ sink }) => !isIgnored(ignored, sink.name));
  const restored = seeded
    .filter(({ sink, count }) => count === 0 && !seedData?.untouched.includes(labelOf(sink)))
    .map(
      ({ sink }) =>
        `The app writes to ${labelOf(sink)}, which ends as it began, so a write that is lost there may not show.`,
    );
  const empty = emptyStatements.filter(({ table }) => !isIgnored(ignored, table) && isUnchanged(seen, table));
  // Once the records have changed some of the scenario's rows, the two fit, and this update is rather an optional one.
  const fits = seeded.some(({ count }) => count > 0);
  const isMistake = ({ verb, isForRecords }: EmptyStatement) => verb === 'UPDATE' && isForRecords && !fits;
  const sentences = (texts: readonly string[]) => [...new Set(texts)].map(printable);
  return {
    shortfall: sentences([...unread, ...empty.filter(isMistake).map(describe)]).join('\n') || undefined,
    warnings: sentences([...empty.filter((one) => !isMistake(one)).map(describe), ...restored]),
  };
}

function describe({ verb, table }: EmptyStatement): string {
  const problem =
    verb === 'SELECT'
      ? 'never finds a row, so what the app does with one is not tried'
      : 'never changes a row, so its loss or repeat would pass';
  return `${verb} ${table} ${problem}. Give it a row and a record that match, or ignore ${table}.`;
}

/** The count of rows is the outer statement's alone, under WITH or with a trigger. */
function isUnchanged({ effects, seedData, startUpSinks }: Observation, name: string): boolean {
  const label = labelOf({ kind: 'table', name });
  if ([...(seedData?.untouched ?? []), ...startUpSinks].includes(label)) return true;
  return !seedData?.changes.has(label) && !effects.some(({ sink }) => labelOf(sink) === label);
}
