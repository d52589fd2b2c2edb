import { createHash } from 'node:crypto';
import type { Shard } from './options.js';
import { type Candidate, candidatesAt, type Menu } from './points/candidates.js';
import type { Names } from './points/names.js';
import { Signatures } from './points/signatures.js';
import { isEffect, type SeenPoint } from './points/step.js';
import type { Carried } from './points/tally.js';
import type { Run } from './run.js';
import type { PlannedFault, Schedule } from './schedule.js';
import { type FaultKind, INPUT_FAULTS } from './types.js';

/** A point that comes more often than this is tried the first time, the last, and once in between. */
const MOST_REPEATS = 5;

/** A run to make: those faults that led to its point, and one more. */
export interface Trial extends Candidate {
  readonly schedule: Schedule;
  /** The same for all faults at one operation of the app's. */
  readonly operation: string;
}

export interface Plan {
  /** Each distinct point with each fault. */
  readonly distinct: readonly Trial[];
  readonly repeats: readonly Trial[];
  /** How many further repeats there are. */
  readonly omitted: number;
}

/** Decides which runs are worth making. */
export class Planner {
  /** How far processes have come in some run that has been planned for. */
  private readonly covered: Run[] = [];

  constructor(
    private readonly menu: Menu,
    private readonly isWanted: ((candidate: Candidate) => boolean) | undefined,
    private readonly names: Names,
  ) {}

  /** What a reorder is tried together with: a crash if there is one, since that shows most. */
  get partnerOfReorder(): FaultKind | undefined {
    const kinds = this.laterKinds;
    return kinds.find((kind) => kind === 'crash') ?? kinds[0];
  }

  /** Every run with one more fault than `parent`. */
  after(parent: Run): Plan {
    const isFirst = parent.schedule.length === 0;
    if (isFirst) this.covered.push(parent);
    const signatures = new Signatures(parent.points);
    const groups = this.grouped(parent, isFirst ? this.menu.kinds : this.laterKinds, signatures);
    const repeatsOf = ([first, ...later]: Trial[]) => {
      if (first?.point.step.type === 'lookup') return [];
      return later.length < MOST_REPEATS ? later : [later[later.length >> 1], later.at(-1)].flatMap((one) => one ?? []);
    };
    const isCut = ([first, ...later]: Trial[]) => first?.point.step.type !== 'lookup' && later.length >= MOST_REPEATS;
    return {
      distinct: groups.flatMap((group) => group.slice(0, 1)),
      repeats: groups.flatMap(repeatsOf),
      omitted: groups.filter(isCut).reduce((count, group) => count + group.length - 3, 0),
    };
  }

  /** For runs with a reorder: the points at which a process has come to a state that no earlier run had. */
  afterReorders(parents: readonly Run[]): Trial[] {
    const kind = this.partnerOfReorder;
    const known = this.covered.flatMap(({ points }) => points);
    const signatures = new Signatures([...known, ...parents.flatMap(({ points }) => points)]);
    const seen = new Set(known.map((point) => signatures.ofProgress(point)));
    return parents.flatMap((parent) => {
      const isNew = (key: string) => !seen.has(key) && Boolean(seen.add(key));
      const fresh = new Set(parent.points.filter((point) => isNew(signatures.ofProgress(point))));
      const trials = kind ? this.trialsAfter(parent, [kind], signatures) : [];
      const mayMatter = (point: SeenPoint) =>
        point.step.type !== 'lookup' && (kind !== 'crash' || mayChangeServer(point));
      return trials.filter(({ point }) => fresh.has(point) && mayMatter(point));
    });
  }

  /** The same trial, at another item of its operation or under a better name. */
  aimedAt(trial: Trial, item: Carried): Trial {
    const fault = this.named(trial, item);
    return { ...trial, fault, schedule: [...trial.schedule.slice(0, -1), fault] };
  }

  private named({ fault, point }: Candidate, item?: Carried): PlannedFault {
    if (!point.carried) return fault;
    const { kind, error, variant } = fault;
    const isWantedIn = (process: string) => this.isWanted?.({ fault: { ...fault, process }, point }) ?? true;
    const name = this.names.of(point, item, this.names.peersOf(point).every(isWantedIn));
    return { kind, ...name, ...(error !== undefined && { error }), ...(variant && { variant }) };
  }

  /** A reorder and a bad input come first in a run, or not at all. */
  private get laterKinds(): FaultKind[] {
    return this.menu.kinds.filter((kind) => kind !== 'reorder' && !INPUT_FAULTS.some((one) => one === kind));
  }

  private grouped(parent: Run, kinds: readonly FaultKind[], signatures: Signatures): Trial[][] {
    const groups = new Map<string, Trial[]>();
    for (const trial of this.trialsAfter(parent, kinds, signatures)) {
      const { kind, error, variant } = trial.fault;
      const key = `${kind} ${error ?? variant} ${signatures.of(trial.point)}`;
      if (!groups.get(key)?.push(trial)) groups.set(key, [trial]);
    }
    return [...groups.values()];
  }

  private trialsAfter({ points, schedule }: Run, kinds: readonly FaultKind[], signatures: Signatures): Trial[] {
    return candidatesAt(points, { ...this.menu, kinds })
      .filter((candidate) => this.isWanted?.(candidate) ?? true)
      .map((candidate) => ({ ...candidate, fault: this.named(candidate) }))
      .map((candidate) => ({
        ...candidate,
        schedule: [...schedule, candidate.fault],
        operation: signatures.ofOperation(candidate.point.step),
      }));
  }
}

/**
 * A crash at a read leaves what a crash at the nearest write does. Without this, each slow step would be paired with
 * each step of every poll that overtakes it.
 */
function mayChangeServer({ step, previous }: SeenPoint): boolean {
  const endsEmptyPoll = step.label === 'COMMIT' && previous?.writes === false && previous.outcome === '0 rows';
  return step.type === 'crash-point' || ((step.writes || isEffect(step)) && !endsEmptyPoll);
}

/** By its first fault alone, so that a run stays in the shard that has the run which it extends. */
export function isInShard({ schedule: [first] }: Trial, shard: Shard | undefined): boolean {
  if (!shard) return true;
  // Each shard sees its own batches, and so names other items. All of them must agree on whose run it is.
  const key = first?.content ? [first.kind, first.phase, first.name, first.error, first.variant] : first;
  return createHash('sha256').update(JSON.stringify(key)).digest().readUInt32BE() % shard.count === shard.index - 1;
}
