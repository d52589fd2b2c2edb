import { listOf, printable } from '../../history/words.js';
import { type Ignored, isIgnored } from './baseline.js';
import { type EmptyWrite, labelOf, type Observation, tableOf } from './effect.js';

/** Where the scenario's records and rows have not made the app do its work, so that no fault there could show. */
export interface UnusedInput {
  /** Set where that is rather a mistake in the scenario. */
  readonly shortfall: string | undefined;
  readonly warnings: readonly string[];
}

export function unusedInputOf(seen: Observation, ignored: Ignored): UnusedInput {
  const { unreadTopics, readTopics, emptyWrites } = seen;
  const instead = readTopics.length > 0 ? ` It reads ${listOf(readTopics)}.` : '';
  const unread = unreadTopics
    .filter((topic) => !isIgnored(ignored, topic))
    .map(
      (topic) => `The app never reads the input in topic ${topic}.${instead} Correct that name, or ignore ${topic}.`,
    );
  const writes = emptyWrites.filter(({ table }) => !isIgnored(ignored, table) && isUnchanged(seen, table));
  // To delete what may not be there is usual, but an update is meant to find its row.
  const [updates, others] = [writes.filter(isUpdate), writes.filter((write) => !isUpdate(write))];
  const unchanged = [...(seen.seedData?.changes ?? [])].flatMap(([label, { sink, count }]) =>
    count === 0 && !seen.seedData?.untouched.includes(label) && !isIgnored(ignored, sink.name)
      ? `The app writes to ${label}, which ends as it began, so a write that is lost there may not show.`
      : [],
  );
  const sentences = (texts: readonly string[]) => [...new Set(texts)].map(printable);
  return {
    shortfall: sentences([...unread, ...updates.map(describe)]).join('\n') || undefined,
    warnings: sentences([...others.map(describe), ...unchanged]),
  };
}

function isUpdate({ verb }: EmptyWrite): boolean {
  return verb === 'UPDATE';
}

function describe({ verb, table }: EmptyWrite): string {
  return `${verb} ${table} never changes a row, so its loss or repeat would pass. Give it a row and a record that match, or ignore ${table}.`;
}

/** The count of rows is the outer statement's alone, under WITH or with a trigger. */
function isUnchanged({ effects, seedData, startUpSinks }: Observation, table: string): boolean {
  const unchanged = [...(seedData?.untouched ?? []), ...startUpSinks];
  return [...effects.map(({ sink }) => sink), ...(seedData?.emptied ?? [])].every(
    (sink) => sink.kind !== 'table' || tableOf(sink.name) !== tableOf(table) || unchanged.includes(labelOf(sink)),
  );
}
