import type { ErrorName } from '../kafka/protocol/error-codes.js';
import { isLookup, PHASES, PHASES_OF, type PlannedFault, type SeenPoint } from './schedule.js';
import type { FaultKind } from './types.js';

const COORDINATOR_APIS = [
  'JoinGroup',
  'SyncGroup',
  'LeaveGroup',
  'OffsetCommit',
  'OffsetFetch',
  'ConsumerGroupHeartbeat',
  'InitProducerId',
  'AddPartitionsToTxn',
  'AddOffsetsToTxn',
  'TxnOffsetCommit',
  'EndTxn',
];

/** What a healthy cluster answers in passing, as a leader or a coordinator moves. An app must survive these. */
const PASSING_ERRORS = new Map<string, ErrorName>([
  ['before Produce', 'NOT_LEADER_OR_FOLLOWER'],
  ['after Produce', 'REQUEST_TIMED_OUT'],
  ['after Fetch', 'NOT_LEADER_OR_FOLLOWER'],
  ['before ListOffsets', 'NOT_LEADER_OR_FOLLOWER'],
  ['before Metadata', 'LEADER_NOT_AVAILABLE'],
  ['before FindCoordinator', 'COORDINATOR_NOT_AVAILABLE'],
  ['after OffsetCommit', 'COORDINATOR_NOT_AVAILABLE'],
  ...COORDINATOR_APIS.map((api): [string, ErrorName] => [`before ${api}`, 'NOT_COORDINATOR']),
]);

function fits(kind: FaultKind, { phase, name, hasResponse, isGroupMember }: SeenPoint): boolean {
  if (!PHASES_OF[kind].includes(phase)) return false;
  if (kind === 'lost-response') return hasResponse;
  if (kind === 'error') return hasResponse && PASSING_ERRORS.has(`${phase} ${name}`);
  // One that is joining is in a rebalance already.
  if (kind === 'rebalance') return isGroupMember && (phase === 'at' || (name !== 'JoinGroup' && name !== 'SyncGroup'));
  return true;
}

/** The faults worth trying at these points. Those that are easiest to picture come first, and so are reported first. */
export function candidatesAt(points: readonly SeenPoint[], kinds: readonly FaultKind[]): PlannedFault[] {
  const byPhase = PHASES.flatMap((phase) => points.filter((point) => point.phase === phase));
  const ordered = [...byPhase.filter((point) => !isLookup(point)), ...byPhase.filter(isLookup)];
  return kinds.flatMap((kind) =>
    ordered
      .filter((point) => fits(kind, point))
      .map(({ process, phase, name, occurrence }) => {
        const error = kind === 'error' ? PASSING_ERRORS.get(`${phase} ${name}`) : undefined;
        return { kind, process, phase, name, occurrence, ...(error ? { error } : {}) };
      }),
  );
}
