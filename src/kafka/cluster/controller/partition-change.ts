import { isDeepStrictEqual } from 'node:util';
import { isReassigning, NO_LEADER, type PartitionState, without } from './metadata.js';

/**
 * - `online`: keep the leader if it can stay, else take any replica that has every committed record.
 * - `preferred`: as `online`, but the first replica comes before the current leader.
 * - `unclean`: as `online`, and failing that any live replica at all.
 */
export type Election = 'online' | 'preferred' | 'unclean';

type Assignment = Pick<PartitionState, 'replicas' | 'isr' | 'adding' | 'removing'>;

export interface PartitionGoal extends Partial<Assignment> {
  readonly election?: Election;
  /** A broker that came back from a crash. It may have lost records, so it is no longer an eligible leader. */
  readonly crashed?: number;
  readonly canLead?: (broker: number) => boolean;
}

export interface PartitionRules {
  readonly canLead: (broker: number) => boolean;
  readonly minIsr: number;
  readonly usesElr: boolean;
}

/** The controller's whole policy for one partition. Gives `state` itself where nothing changes. */
export function changePartition(state: PartitionState, goal: PartitionGoal & PartitionRules): PartitionState {
  const { replicas = state.replicas, isr = state.isr, adding = state.adding, removing = state.removing } = goal;
  const target = completeReassignment({ ...state, replicas, isr, adding, removing });
  const elected = elect({ ...target, elr: eligibleReplicas(state, target, goal) }, goal);
  const hasLeader = elected.leader !== NO_LEADER;
  const lostReplica = without(state.replicas, elected.replicas).length > 0;
  const next: PartitionState = {
    ...elected,
    // Without eligible leader replicas, the ISR's last member stays in it, to say who may lead again.
    isr: elected.isr.length === 0 && !goal.usesElr ? state.isr : elected.isr,
    lastKnownLeader: hasLeader || !goal.usesElr ? NO_LEADER : Math.max(state.leader, state.lastKnownLeader),
    leaderEpoch: state.leaderEpoch + (elected.leader !== state.leader || lostReplica ? 1 : 0),
  };
  return isDeepStrictEqual(next, state) ? state : { ...next, partitionEpoch: state.partitionEpoch + 1 };
}

function completeReassignment(state: PartitionState): PartitionState {
  if (!isReassigning(state)) return state;
  const { adding, removing } = state;
  const replicas = without(state.replicas, removing);
  const isr = without(state.isr, removing);
  const mustBeInSync = adding.length < removing.length ? replicas : adding;
  if (isr.length === 0 || without(mustBeInSync, isr).length > 0) return state;
  return { ...state, replicas, isr, adding: [], removing: [] };
}

/** Below the minimum ISR the high watermark stands still, so whoever leaves the ISR then misses nothing committed. */
function eligibleReplicas(
  before: PartitionState,
  target: PartitionState,
  goal: PartitionGoal & PartitionRules,
): number[] {
  if (!goal.usesElr || target.isr.length >= goal.minIsr) return [];
  return without([...new Set([...before.elr, ...before.isr])], target.isr)
    .filter((id) => id !== goal.crashed && target.replicas.includes(id))
    .sort((a, b) => a - b);
}

function elect(
  state: PartitionState,
  { election = 'online', canLead }: PartitionGoal & PartitionRules,
): PartitionState {
  const { replicas, isr, elr, leader, lastKnownLeader } = state;
  const complete = isr.length > 0 ? isr : elr;
  const order = [...(election === 'preferred' ? replicas.slice(0, 1) : []), leader, ...replicas];
  const clean = order.find((id) => complete.includes(id) && canLead(id));
  if (clean !== undefined) {
    return { ...state, leader: clean, isr: isr.length > 0 ? isr : [clean], elr: without(elr, [clean]) };
  }
  const lastResorts = [
    ...(complete.length === 0 ? [lastKnownLeader] : []),
    ...(election === 'unclean' ? replicas : []),
  ];
  const unclean = lastResorts.find((id) => replicas.includes(id) && canLead(id));
  return unclean === undefined
    ? { ...state, leader: NO_LEADER }
    : { ...state, leader: unclean, isr: [unclean], elr: [] };
}
