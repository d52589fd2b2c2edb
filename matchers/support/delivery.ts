import { checkKeys, invalid } from '../../src/api/handles/arguments.js';
import { subjectOf } from '../../src/api/handles/subjects.js';
import { KafkaDoubleError } from '../../src/base/errors.js';
import type { DeliveryOptions, MatcherContext, MatcherResult, Place } from '../types.js';
import { assertClaim, checkOptions, type Judgement, MatcherUsageError } from './claim.js';
import { type Occurrence, showIdentity, showOccurrences, type Tally, tallies } from './identities.js';
import { type Contents, type OpenPlace, openPlaces, readPlaces, refuseStaleSpies } from './places.js';
import { listed } from './words.js';

export interface Guarantee {
  readonly matcher: string;
  /** Completes "to be delivered …". */
  readonly words: string;
  readonly allowsLoss: boolean;
  readonly allowsDuplicates: boolean;
}

export async function assertDelivery(
  runner: MatcherContext,
  guarantee: Guarantee,
  source: unknown,
  sink: Place,
  options: DeliveryOptions,
): Promise<MatcherResult> {
  const { matcher, words, allowsLoss, allowsDuplicates } = guarantee;
  checkOptions(options, 'by');
  const { by = {}, ...waitOptions } = options;
  const open = (role: 'source' | 'sink', given: unknown) =>
    typeof by === 'function' ? openPlaces(role, given, by) : openPlaces(role, given, by[role], by[role]);
  if (typeof by !== 'function') checkBy(by);
  const [sources, sinks] = [open('source', source), open('sink', sink)];
  const context = [...sources, ...sinks].find((place) => place.context)?.context;
  if (!context) throw new MatcherUsageError(`${matcher} needs a topic in its source or its sink, to know the cluster.`);
  for (const { spy } of sinks) if (spy) context.runtime.watchSpy(spy);
  const subject = describePlaces(sources);
  const shared = sources.find(
    (one) =>
      one.context &&
      sinks.some(({ description, context }) => description === one.description && context === one.context),
  );
  if (shared && typeof by !== 'function' && by.source === by.sink) {
    throw new MatcherUsageError(`${shared.description} is both source and sink, so ${matcher} proves nothing.`);
  }

  let last: { occurrences: (readonly Occurrence[])[]; judgement: Judgement } | undefined;
  const judge = async (): Promise<Judgement> => {
    refuseStaleSpies(sinks, context);
    // The sink comes first, so that whatever is in it is in the source too.
    const delivered = await readPlaces(sinks);
    const occurrences = [(await readPlaces(sources)).occurrences, delivered.occurrences];
    // Most events change neither side.
    if (!last?.occurrences.every((list, side) => isSameList(list, occurrences[side] ?? []))) {
      last = { occurrences, judgement: await compare(tallies(...occurrences), delivered) };
    }
    return last.judgement;
  };
  const compare = async ([sent = new Map(), arrived = new Map()]: Tally[], delivered: Contents): Promise<Judgement> => {
    checkSource(subject, sent);
    if (allowsLoss && arrived.size === 0 && !context.fetches.hasDeliveredRecords) {
      throw new KafkaDoubleError(
        `Nothing was ever consumed or delivered, so ${matcher} proves nothing. Is the app running?`,
      );
    }
    const missing = [...sent].filter(([identity]) => !arrived.has(identity));
    if (allowsLoss && arrived.size > 0 && missing.length === sent.size) {
      const heading = `The sink holds no identity of the source, so ${matcher} proves nothing. It holds:`;
      throw new KafkaDoubleError(`${listed(heading, [...arrived], showOccurrences)}\nSay how they match with { by }.`);
    }
    const repeated = [...arrived].filter(([identity, { length }]) => length > 1 && sent.has(identity));
    const hasDuplicates = !allowsDuplicates && repeated.length > 0;
    const explain = () => {
      const strangers = missing.length > 0 ? [...arrived].filter(([identity]) => !sent.has(identity)) : [];
      const once = sent.size - missing.length - repeated.length;
      const sections = [
        ['Delivered more than once:', repeated],
        ['Never delivered:', missing],
        ['In the sink but not in the source (if these are the same, say how with { by }):', strangers],
      ] as const;
      return [
        `Of ${sent.size} in the source, ${once} arrived once, ${repeated.length} more often, and ${missing.length} never.`,
        ...sections.flatMap(([heading, entries]) =>
          entries.length > 0 ? listed(heading, entries, showOccurrences) : [],
        ),
      ].join('\n\n');
    };
    const holds = !hasDuplicates && (allowsLoss || missing.length === 0);
    const isFinal = hasDuplicates && (await delivered.isPermanent());
    const mismatch = () => ({
      sink: describePlaces(sinks),
      // The matcher has then not waited for the rest.
      lost: allowsLoss || isFinal ? [] : missing.map(([identity]) => showIdentity(identity)),
      repeated: allowsDuplicates ? [] : repeated.map(([identity]) => showIdentity(identity)),
    });
    return { holds, isFinal, explain, mismatch };
  };
  const predicate = `to be delivered ${words} to ${describePlaces(sinks)}`;
  const readsOutside = [...sources, ...sinks].some((place) => !place.context);
  const reach = { topics: topicsAmong(sink), sources: topicsAmong(source), isExact: false };
  const claim = { matcher, context, subject, predicate, readsOutside, claimsAbsence: allowsLoss, reach, judge };
  return assertClaim(runner, claim, waitOptions);
}

function topicsAmong(places: unknown): string[] {
  return [places].flat().flatMap((place) => {
    const subject = subjectOf(place);
    return subject?.kind === 'topic' ? [subject.reader.topic] : [];
  });
}

function isSameList(a: readonly Occurrence[], b: readonly Occurrence[]): boolean {
  return a.length === b.length && a.every((occurrence, index) => occurrence === b[index]);
}

function checkBy(by: object): void {
  checkKeys('by', by, ['source', 'sink']);
  for (const [role, identify] of Object.entries(by)) {
    if (identify !== undefined && typeof identify !== 'function') throw invalid(`by.${role}`, 'a function', identify);
  }
}

function checkSource(subject: string, sent: Tally): void {
  if (sent.size === 0)
    throw new KafkaDoubleError(`There is nothing to deliver: ${subject} is empty. Append to it first.`);
  const repeated = [...sent].filter(([, { length }]) => length > 1);
  if (repeated.length === 0) return;
  const heading = 'The source repeats an identity, so a duplicate could not be told from a second original:';
  const advice = 'Give each record a key of its own, or say what identifies one with { by }.';
  throw new MatcherUsageError(`${listed(heading, repeated, showOccurrences)}\n${advice}`);
}

function describePlaces(places: readonly OpenPlace[]): string {
  return places.map(({ description }) => description).join(' or ');
}
