import type { Data } from '../../../protocol/data.js';
import { JOIN_EPOCH, type MEMBER_STATES } from '../consumer/member.js';
import type { TaskKey } from './tasks.js';

/** What a member, which is one thread of a process, has said of itself. */
export type Profile = Readonly<Data<'StreamsGroupMemberMetadataValue'>>;

/** Tasks, each with the epoch in which the member got it. Kafka keeps none for a standby, so that is 0. */
export type Holdings = ReadonlyMap<TaskKey, number>;

/** How far a member has come towards its target. */
export interface Progress {
  readonly epoch: number;
  readonly previousEpoch: number;
  readonly state: (typeof MEMBER_STATES)[number];
  readonly assigned: Holdings;
  /** Taken from it, but its own until it confirms that it has let go. */
  readonly revoking: Holdings;
}

/** Each of the three parts is a record. None is ever changed in place. */
export interface StreamsMember {
  readonly memberId: string;
  readonly profile: Profile;
  readonly progress: Progress;
  /** `undefined` until an assignment has been computed with this member in the group. */
  readonly target: ReadonlySet<TaskKey> | undefined;
}

export function newMember(memberId: string): StreamsMember {
  return {
    memberId,
    profile: {
      instanceId: null,
      rackId: null,
      clientId: '',
      clientHost: '',
      rebalanceTimeoutMs: -1,
      topologyEpoch: -1,
      processId: '',
      userEndpoint: null,
      clientTags: [],
    },
    progress: {
      epoch: JOIN_EPOCH,
      previousEpoch: JOIN_EPOCH,
      state: 'stable',
      assigned: new Map(),
      revoking: new Map(),
    },
    target: undefined,
  };
}

export function isReconciled({ progress }: StreamsMember, assignmentEpoch: number): boolean {
  return progress.state === 'stable' && progress.epoch === assignmentEpoch;
}

export function heldSince({ progress }: StreamsMember, task: TaskKey): number | undefined {
  return progress.assigned.get(task) ?? progress.revoking.get(task);
}
