import { isDeepStrictEqual } from 'node:util';
import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost, TopicView } from '../../coordinator-host.js';
import type { Caller } from '../../environment.js';
import { compilePattern } from '../../pattern.js';
import { onTopic } from '../../security/acl/access.js';
import { GroupError } from '../group-error.js';
import { metadataHashOf } from '../metadata-hash.js';
import type { ConsumerGroup } from './consumer-group.js';
import type { ConsumerMember, Profile } from './member.js';

/** The least time between two looks at which topics a group's regular expressions match. */
const PATTERN_REFRESH_MS = 10_000;

export function subscribedTopics(host: CoordinatorHost, group: ConsumerGroup, member: ConsumerMember): TopicView[] {
  return group.topicNamesOf(member).flatMap((name) => host.topic(name) ?? []);
}

/** Stores what a member says of itself, and moves the epoch if need be. Tells whether its subscription changed. */
export function updateProfile(
  host: CoordinatorHost,
  draft: ConsumerGroup,
  member: ConsumerMember,
  profile: Profile,
): boolean {
  const pattern = profile.subscribedTopicRegex;
  const hasNewNames = !isDeepStrictEqual(profile.subscribedTopicNames, member.profile.subscribedTopicNames);
  const hasNewPattern = pattern !== member.profile.subscribedTopicRegex;
  if (hasNewPattern && pattern) matcherFor(pattern);
  draft.put({ ...member, profile });
  dropUnusedPatterns(draft);
  // A pattern that is new to the group moves the epoch later, when it has been resolved.
  advanceEpoch(host, draft, hasNewNames || (hasNewPattern && (!pattern || draft.patterns.has(pattern))));
  return hasNewNames || hasNewPattern;
}

/** Moves the epoch if told to, or if a subscribed topic has appeared, grown or gone. */
export function advanceEpoch(host: CoordinatorHost, draft: ConsumerGroup, isNeeded: boolean): void {
  const topics = draft.memberList().flatMap((member) => subscribedTopics(host, draft, member));
  const metadataHash = metadataHashOf(topics);
  if (isNeeded || metadataHash !== draft.metadataHash) draft.generation++;
  draft.metadataHash = metadataHash;
}

export function dropUnusedPatterns(draft: ConsumerGroup): void {
  const used = patternsInUse(draft);
  for (const pattern of draft.patterns.keys()) if (!used.has(pattern)) draft.patterns.delete(pattern);
}

/** 0 once the group's patterns may be matched anew. */
export function msUntilNextLook(host: CoordinatorHost, group: ConsumerGroup): number {
  const [last] = group.patterns.values();
  return last ? Math.max(0, last.timestamp + PATTERN_REFRESH_MS + 1 - host.clock.now()) : 0;
}

export function hasOtherMatches(host: CoordinatorHost, group: ConsumerGroup, caller: Caller): boolean {
  return matchesOf(host, group, caller).some(({ topics, before }) => !isDeepStrictEqual(topics, before));
}

/** The group with its patterns matched anew, or `undefined` where that is not due or changes nothing. */
export function withPatternsResolved(
  host: CoordinatorHost,
  group: ConsumerGroup,
  caller: Caller,
): ConsumerGroup | undefined {
  const timestamp = host.clock.now();
  if (host.authorizer() && !takesAnotherLook(host, group)) return undefined;
  const matches = matchesOf(host, group, caller);
  if (matches.every(({ topics, before }) => isDeepStrictEqual(topics, before))) return undefined;
  const draft = group.copy();
  for (const { pattern, topics } of matches) draft.patterns.set(pattern, { topics, version: 0, timestamp });
  advanceEpoch(
    host,
    draft,
    matches.some(({ topics, before = [] }) => !isDeepStrictEqual(topics, before)),
  );
  return draft;
}

function matchesOf(host: CoordinatorHost, group: ConsumerGroup, caller: Caller) {
  const authorizer = host.authorizer();
  return Array.from(patternsInUse(group), (pattern) => ({
    pattern,
    topics: Array.from(host.topics(), ({ name }) => name)
      .filter(matcherFor(pattern))
      .filter((topic) => authorizer?.allows(caller, 'Describe', onTopic(topic)) ?? true)
      .sort(),
    before: group.patterns.get(pattern)?.topics,
  }));
}

/** What one member was allowed to see holds for the group, whatever the ACLs become, until there is cause to look again. */
function takesAnotherLook(host: CoordinatorHost, group: ConsumerGroup): boolean {
  const patterns = [...patternsInUse(group)].sort();
  if (patterns.length === 0) return false;
  const at = host.clock.now();
  const sight = JSON.stringify([patterns, Array.from(host.topics(), ({ id }) => id)]);
  const isCurrent = group.lastLook?.sight === sight && patterns.every((pattern) => group.patterns.has(pattern));
  if (isCurrent && at <= (group.lastLook?.at ?? 0) + host.config.get('group.consumer.regex.refresh.interval.ms'))
    return false;
  group.lastLook = { at, sight };
  return true;
}

function patternsInUse(group: ConsumerGroup): Set<string> {
  return new Set(group.memberList().flatMap(({ profile }) => profile.subscribedTopicRegex || []));
}

/** Kafka reads a pattern as RE2, and it must match the whole name. */
function matcherFor(pattern: string): (topic: string) => boolean {
  const compiled = compilePattern(pattern);
  if ('matches' in compiled) return compiled.matches;
  const detail = `SubscribedTopicRegex \`${pattern}\` is not a valid regular expression: ${compiled.problem}.`;
  throw new GroupError(Errors.INVALID_REGULAR_EXPRESSION, detail);
}
