import { PHASES, type PlannedFault, phasesOf, type SeenPoint } from './schedule.js';
import type { FaultKind } from './types.js';

function fits(kind: FaultKind, { phase, name, expectsAnswer, isGroupMember, isCall, isFragile }: SeenPoint): boolean {
  if (!phasesOf(kind, isCall).includes(phase) || (isFragile && kind !== 'crash' && kind !== 'error')) return false;
  if (kind === 'broker-crash') return !isCall;
  if (kind === 'lost-response') return expectsAnswer;
  // A member that is joining or syncing is in a rebalance already.
  if (kind === 'rebalance') return isGroupMember && (phase === 'at' || (name !== 'JoinGroup' && name !== 'SyncGroup'));
  return true;
}

/** The faults worth trying at these points. Those that are easiest to picture come first, and so are reported first. */
export function candidatesAt(points: readonly SeenPoint[], kinds: readonly FaultKind[]): PlannedFault[] {
  const byPhase = PHASES.flatMap((phase) => points.filter((point) => point.phase === phase));
  const ordered = [...byPhase.filter((point) => !point.isLookup), ...byPhase.filter((point) => point.isLookup)];
  return kinds.flatMap((kind) =>
    ordered
      .filter((point) => fits(kind, point))
      .flatMap(({ process, phase, name, occurrence, errors }) => {
        const fault = { kind, process, phase, name, occurrence };
        return kind === 'error' ? errors.map((error) => ({ ...fault, error })) : [fault];
      }),
  );
}
