import { type Effect, VERSION_FIELD } from './effect.js';
import { identityOf } from './tally.js';

/** How the records of one key and partition end, where they are not all alike. */
export interface Ending {
  /** The same in each run that has those records, in whatever order and however often. A key itself may be random. */
  readonly contents: string;
  readonly last: Effect;
  readonly hasSeveralSources: boolean;
}

/** `records` are masked, and in the order of their offsets. */
export function endingsOf(records: readonly Effect[]): Ending[] {
  const lanes = new Map<string, Effect[]>();
  for (const record of records) {
    if (!record.lane) continue;
    const earlier = lanes.get(record.lane.id) ?? [];
    if (!isKnownRepeat(record, earlier)) earlier.push(record);
    lanes.set(record.lane.id, earlier);
  }
  return [...lanes.values()].flatMap((own) => {
    const [identities, last] = [new Set(own.map(identityOf)), own.at(-1) as Effect];
    const hasSeveralSources = last.lane?.hasSeveralSources === true;
    return identities.size < 2 ? [] : { contents: String([...identities].sort()), last, hasSeveralSources };
  });
}

/** By contents: the last record, where all the undisturbed runs have the same. The others are `open`. */
export function learnEndings(runs: readonly (readonly Effect[])[]): { last: Map<string, Effect>; open: Effect[] } {
  const byContents = new Map<string, Ending[]>();
  for (const ending of runs.flatMap(endingsOf))
    byContents.set(ending.contents, [...(byContents.get(ending.contents) ?? []), ending]);
  const [last, open] = [new Map<string, Effect>(), [] as Effect[]];
  for (const [contents, endings] of byContents) {
    const [first] = endings as [Ending];
    const agrees = (one: Ending) => !one.hasSeveralSources && identityOf(one.last) === identityOf(first.last);
    if (endings.every(agrees)) last.set(contents, first.last);
    else open.push(first.last);
  }
  return { last, open };
}

/** A reader can drop an old record that comes again if it has a version. Compaction would keep it. */
function isKnownRepeat(record: Effect, earlier: readonly Effect[]): boolean {
  const newest = earlier.at(-1);
  if (!newest || record.lane?.isCompacted) return false;
  const versionOf = ({ fields }: Effect) => String(fields.filter(([path]) => VERSION_FIELD.test(path)));
  return versionOf(record) !== versionOf(newest) && earlier.some((one) => identityOf(one) === identityOf(record));
}
