import type { Context } from '../context.js';
import { findTopic, partitionName, type TopicState } from '../topics/metadata.js';
import { isSameClient } from '../traffic/fetch-watcher.js';
import type { WatchedMember } from '../traffic/member-watcher.js';
import type { GroupState, MemberState } from './group-state.js';

/** Members that the coordinator still counts, though their connection to it has closed. */
export function deadMembers({ members }: Context, group: GroupState): MemberState[] {
  return group.members.filter(({ id }) => members.member(group.id, id)?.link.isOpen === false);
}

/** Why a group is not stable, as the end of a sentence that starts with its name. */
export function instability(context: Context, group: GroupState, memberCount: number | undefined): string | undefined {
  const { state, members } = group;
  const counted = `${members.length} ${members.length === 1 ? 'member' : 'members'}`;
  if (state !== 'Stable') return `is ${state}, with ${counted}`;
  const [dead] = deadMembers(context, group);
  if (dead) return `still counts the member ${dead.id}, whose client is gone`;
  if (group.unsettled) return group.unsettled;
  return memberCount === undefined || memberCount === members.length ? undefined : `has ${counted}, not ${memberCount}`;
}

/** Why a group is not ready, as the end of a sentence that starts with its name. */
export async function unreadiness(
  context: Context,
  group: GroupState,
  memberCount?: number,
): Promise<string | undefined> {
  const unstable = instability(context, group, memberCount);
  if (unstable) return unstable;
  const topics = new Map<string, TopicState | undefined>();
  for (const { id, assignment } of group.members) {
    // A client that went straight to an external cluster leaves no traffic to judge it by.
    const member = context.members.member(group.id, id);
    if (!member) continue;
    for (const [name, indexes] of Object.entries(assignment)) {
      if (!topics.has(name)) topics.set(name, await findTopic(context.admin, name));
      const topic = topics.get(name);
      if (!topic) continue;
      const index = group.isShare
        ? indexes.find((one) => !context.shareFetches.isServed(group.id, id, topic.id, one))
        : firstUnfetched(context, member, topic, indexes);
      if (index !== undefined) return `has not fetched ${partitionName({ topic: name, index })} since its assignment`;
    }
  }
  return undefined;
}

/**
 * A fetch names no group. Where one process has several consumers of a partition under one client id, each must have a
 * connection that fetches it.
 */
function firstUnfetched(
  { members, fetches }: Context,
  member: WatchedMember,
  topic: TopicState,
  indexes: readonly number[],
): number | undefined {
  const assignedTo = ({ assignment }: WatchedMember) =>
    [assignment[topic.id], assignment[topic.name]].flatMap((held) => (Array.isArray(held) ? held : []));
  const own = new Set(assignedTo(member));
  const clientsByGroup = [...members.groups.values()]
    .map((group) => [...group.members.values()].filter(({ link }) => link.isOpen && isSameClient(link, member.link)))
    .filter((alike) => alike.length > 0);
  const assignedByGroup = clientsByGroup.map((alike) => new Set(alike.flatMap(assignedTo)));
  return indexes.find((index) => {
    if (!own.has(index)) return true;
    const consumers = assignedByGroup.filter((assigned) => assigned.has(index)).length;
    const lastFetches = fetches.lastFetches(member.link, topic, index);
    return lastFetches.length < consumers || !lastFetches.some((number) => number > member.assignedAfterFetch);
  });
}
