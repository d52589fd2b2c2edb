import { PHASES, type PlannedFault, phasesOf, VARIANTS, type Variant } from '../schedule.js';
import { type FaultKind, INPUT_FAULTS } from '../types.js';
import { GREETING } from './kafka-facts.js';
import { Neighbours } from './neighbours.js';
import type { SeenPoint, Step } from './step.js';

/** A fault that could be tried, and its point. */
export interface Candidate {
  readonly fault: PlannedFault;
  readonly point: SeenPoint;
}

export interface Menu {
  readonly kinds: readonly FaultKind[];
  /** Whether the cluster has followers, or may be given some. */
  readonly hasFollowers: boolean;
  /** False where the fault that another equals may itself be left out. */
  readonly omitsEquals: boolean;
}

/** The faults worth trying at these points. Those that are easiest to picture come first, and so are reported first. */
export function candidatesAt(points: readonly SeenPoint[], menu: Menu): Candidate[] {
  const neighbours = new Neighbours(points);
  const byPhase = PHASES.flatMap((phase) => points.filter((point) => point.phase === phase));
  const isLookup = ({ step }: SeenPoint) => step.type === 'lookup';
  const ordered = [...byPhase.filter((point) => !isLookup(point)), ...byPhase.filter(isLookup)];
  return menu.kinds.flatMap((kind) =>
    ordered
      .filter((point) => fits(kind, point) && !(menu.omitsEquals && equalsAnother(kind, point, menu, neighbours)))
      .flatMap((point): Candidate[] => {
        const { process, phase, name, occurrence, errors } = point;
        const fault = { kind, process, phase, name, occurrence };
        if (kind === 'error') return errors.map((error) => ({ point, fault: { ...fault, error } }));
        return (VARIANTS[kind] ?? [undefined])
          .filter((variant) => allows(variant, point, menu, neighbours))
          .map((variant) => ({ point, fault: { ...fault, ...(variant && { variant }) } }));
      }),
  );
}

function fits(kind: FaultKind, { phase, name, step, group, carried, canPause }: SeenPoint): boolean {
  const { type, isFragile, expectsAnswer } = step;
  if (!phasesOf(kind, type === 'call').includes(phase)) return false;
  if ((type === 'input') !== INPUT_FAULTS.some((one) => one === kind)) return false;
  if (name === GREETING && type === 'lookup') return kind === 'outage';
  if (carried && type === 'lookup')
    return isFirstContact(step) && phase === 'before' && (kind === 'error' || kind === 'outage');
  if (isFragile) return kind === 'crash' || kind === 'error';
  if (kind === 'broker-crash' || kind === 'broker-silence') return type !== 'call';
  if (kind === 'pause') return canPause;
  if (kind === 'lost-response') return expectsAnswer;
  // A member that is joining or syncing is in a rebalance already.
  if (kind === 'rebalance')
    return group !== undefined && (phase === 'at' || (name !== 'JoinGroup' && name !== 'SyncGroup'));
  return true;
}

/** The one lookup that a client with its own threads is sure to make, and whose failure the app may have to handle. */
function isFirstContact({ name, occurrence }: Step): boolean {
  return name === 'Metadata' && occurrence === 1;
}

function allows(variant: Variant | undefined, point: SeenPoint, menu: Menu, neighbours: Neighbours): boolean {
  const { phase, step, variants } = point;
  if (variant === 'lagging') return menu.hasFollowers && phase === 'before' && variants.includes(variant);
  if (variant === 'first' || variant === 'last') return variants.includes(variant);
  if (variant !== 'late') return true;
  if (phase === 'after' && !step.isRoutine) return false;
  // A timer may fire while a call is slow. Kafka is late only beside something that could overtake it.
  return step.type === 'call' || ((step.writes || phase !== 'before') && neighbours.hasRival(point));
}

/** Whether it leaves the servers and the process exactly as another fault on the menu does. */
function equalsAnother(kind: FaultKind, point: SeenPoint, { kinds }: Menu, neighbours: Neighbours): boolean {
  const { phase, step } = point;
  if (kind === 'stop' && !point.mayHandleSigterm) return kinds.includes('crash');
  if (phase === 'answered') return neighbours.goesStraightOn(point);
  if (phase !== 'after' || step.writes || step.isFragile || !neighbours.wasAppliedAtOnce(point)) return false;
  // Nothing shows whether a read was applied whose answer never comes.
  if (kind === 'lost-response') return step.type === 'call' && kinds.includes('error');
  return kind === 'crash' || kind === 'outage' || kind === 'broker-crash' || kind === 'broker-silence';
}
