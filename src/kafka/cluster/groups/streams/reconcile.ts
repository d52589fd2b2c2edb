import { isDeepStrictEqual } from 'node:util';
import { type Holdings, isReconciled, type Progress, type StreamsMember } from './member.js';
import type { StreamsGroup } from './streams-group.js';
import { type TaskKey, taskOf } from './tasks.js';

/**
 * Takes a member one step towards its target. It first gives up what is no longer its own. Then it enters the target's
 * epoch, and gets each task as soon as it is free. `owned` is `undefined` where the member does not say what it has,
 * which confirms no revocation.
 */
export function reconcile(draft: StreamsGroup, memberId: string, owned: readonly TaskKey[] | undefined): StreamsMember {
  const member = draft.requireMember(memberId);
  const { state, revoking } = member.progress;
  if (isReconciled(member, draft.assignmentEpoch) || (state === 'revoking' && ownsAny(owned, revoking))) return member;
  const progress = approach(draft, member, owned);
  return isDeepStrictEqual(progress, member.progress) ? member : draft.put({ ...member, progress });
}

function approach(group: StreamsGroup, member: StreamsMember, owned: readonly TaskKey[] | undefined): Progress {
  const { epoch, state, assigned } = member.progress;
  const target = member.target ?? new Set();
  const kept = new Map([...assigned].filter(([task]) => target.has(task)));
  const lost = new Map([...assigned].filter(([task]) => !target.has(task)));
  if (ownsAny(owned, lost)) {
    const next = state === 'revoking' ? epoch + 1 : epoch;
    return { epoch: next, previousEpoch: epoch, state: 'revoking', assigned: kept, revoking: lost };
  }
  // What the member itself lets go of in this step still counts as held, so a change of role takes one more.
  const missing = [...target].filter((task) => !kept.has(task));
  const free = missing.filter((task) => !group.isUnreleased(task, member.profile.processId));
  for (const task of free) kept.set(task, taskOf(task).role === 'active' ? group.assignmentEpoch : 0);
  return {
    epoch: group.assignmentEpoch,
    previousEpoch: epoch,
    state: free.length < missing.length ? 'awaiting-release' : 'stable',
    assigned: kept,
    revoking: new Map(),
  };
}

function ownsAny(owned: readonly TaskKey[] | undefined, tasks: Holdings): boolean {
  return tasks.size > 0 && (owned?.some((task) => tasks.has(task)) ?? true);
}
