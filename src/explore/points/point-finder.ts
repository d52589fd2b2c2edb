import type { FaultControl } from '../../api/views.js';
import type { Operation } from '../../intercept/operation.js';
import { placeOf } from '../../sim/loader/places.js';
import type { Phase } from '../schedule.js';
import { Contents, type Item } from './contents.js';
import { DEFAULT_SESSION_MS, GREETING, type Membership, membershipFrom, recordsOf, variantsOf } from './kafka-facts.js';
import { isCommit, type SeenPoint, type Step } from './step.js';
import { type Carried, Tally } from './tally.js';

interface ProcessState {
  /** By protocol and name: how many operations have succeeded, and how often each crash point was passed. */
  readonly counts: Map<string, number>;
  readonly pending: Set<Step>;
  previous: Step | undefined;
  membership: Membership | undefined;
  hasCommitted: boolean;
  contents: Contents;
}

/** Follows each process through a run, and names the points that it comes by. */
export class PointFinder {
  hasSeenThreads = false;
  private readonly states = new Map<string, ProcessState>();
  private readonly steps = new WeakMap<Operation, Step>();
  /** Calls of one kind may be under way together, so each has its number from when it is sent. */
  private readonly numbers = new WeakMap<Operation, number>();
  /** Only for the operations of processes with their own threads. */
  private readonly items = new WeakMap<Operation, readonly Item[]>();
  /** What takes back the counting of a request, should it be refused. */
  private readonly refusals = new WeakMap<Operation, () => void>();
  private readonly connected = new Set<string>();
  private tally = new Tally();

  constructor(
    private readonly control: Pick<FaultControl, 'runtime' | 'latestStart'>,
    private readonly hasCallSites: boolean,
  ) {}

  groupOf(process: string): string | undefined {
    return this.stateOf(process).membership?.groupId;
  }

  sessionMsOf(process: string): number {
    return this.stateOf(process).membership?.sessionMs ?? DEFAULT_SESSION_MS;
  }

  /** A restarted process is a member of nothing yet. */
  restarted(process: string): void {
    const state = this.stateOf(process);
    state.pending.clear();
    Object.assign(state, { previous: undefined, membership: undefined, contents: new Contents() });
  }

  /** How far other threads had come by a fault varies, so the next fault's point is counted from there. */
  faultStruck(): void {
    this.tally = new Tally();
  }

  before(process: string, operation: Operation): SeenPoint | undefined {
    if (operation.protocol === 'crash-point') return this.complete(process, 'at', operation);
    const state = this.stateOf(process);
    if (operation.isRoutine && !this.isFirstConnection(process, operation)) return undefined;
    const point = this.next(process, 'before', operation);
    if (point.step.type !== 'lookup') state.pending.add(point.step);
    if (!operation.isCall) return point;
    this.numbers.set(operation, point.occurrence);
    state.counts.set(countKey(operation), point.occurrence);
    return point;
  }

  /** To be called once for each operation that its server has answered. */
  after(process: string, operation: Operation, answer: unknown): SeenPoint | undefined {
    const state = this.stateOf(process);
    state.pending.delete(this.steps.get(operation) as Step);
    if (!operation.madeProgress(answer)) {
      if (answer) this.refusals.get(operation)?.();
      const number = this.numbers.get(operation);
      // The attempt that follows takes its place.
      if (answer && number && number === state.counts.get(countKey(operation)))
        state.counts.set(countKey(operation), number - 1);
      return undefined;
    }
    state.membership = membershipFrom(operation) ?? state.membership;
    return this.complete(process, 'after', operation, answer);
  }

  /** A client's `connect` may send nothing else. One with threads of its own connects without the app. */
  private isFirstConnection(process: string, { name }: Operation): boolean {
    if (name !== GREETING || this.connected.has(process)) return false;
    this.connected.add(process);
    return !this.control.latestStart(process)?.hasOwnThreads;
  }

  /** Names a point, and counts its operation as done. */
  private complete(process: string, phase: Phase, operation: Operation, answer?: unknown): SeenPoint {
    const state = this.stateOf(process);
    const point = this.next(process, phase, operation, answer);
    const { step } = point;
    step.outcome = (answer as { outcome?: string } | undefined)?.outcome;
    if (!this.numbers.has(operation)) state.counts.set(countKey(operation), point.occurrence);
    if (point.carried) state.contents.applied(operation, this.items.get(operation) ?? []);
    // A thread fetches ahead, whatever the app is doing.
    const isAside = point.carried && step.name === 'Fetch' && state.previous;
    if (step.type !== 'lookup' && !isAside) state.previous = step;
    state.hasCommitted ||= isCommit(step);
    return point;
  }

  private next(process: string, phase: Phase, operation: Operation, answer?: unknown): SeenPoint {
    const { counts, previous, pending, membership, hasCommitted } = this.stateOf(process);
    const { runtime } = this.control;
    const start = this.control.latestStart(process);
    const occurrence = this.numbers.get(operation) ?? (counts.get(countKey(operation)) ?? 0) + 1;
    const carried = start?.hasOwnThreads ? this.carriedBy(process, phase, operation, answer) : undefined;
    return {
      process,
      phase,
      name: operation.name,
      occurrence,
      step: this.stepOf(process, operation, occurrence),
      previous,
      // One of each shape is enough, and an app may have thousands under way.
      pending: [...new Map([...pending].slice(-20).map((step) => [step.shape, step])).values()],
      time: runtime.isTimeSimulated && !carried ? runtime.now() : undefined,
      carried,
      errors: phase === 'at' ? [] : operation.transientErrors(phase),
      variants: variantsOf(operation, answer),
      group: membership?.groupId,
      hasCommitted,
      mayHandleSigterm: start?.mayHandleSigterm !== false,
      canPause: start?.canPause !== false,
    };
  }

  private carriedBy(process: string, phase: Phase, operation: Operation, answer: unknown): Carried[] {
    this.hasSeenThreads = true;
    if (phase === 'at') return [];
    const { contents, membership } = this.stateOf(process);
    const items = this.items.get(operation) ?? contents.of(operation, answer);
    this.items.set(operation, items);
    // What a process does before it has had records is its own affair, and not a share of the group's work.
    const place = {
      process,
      group: contents.hasFetched ? membership?.groupId : undefined,
      phase,
      name: operation.name,
    };
    const { tally } = this;
    if (phase === 'before') this.refusals.set(operation, () => tally.add(place, items, -1));
    return tally.add(place, items);
  }

  private stepOf(process: string, operation: Operation, occurrence: number): Step {
    const known = this.steps.get(operation);
    if (known) return known;
    const { name, label, shape = label, writes, isRoutine, expectsAnswer, isFragile = false } = operation;
    const site = this.hasCallSites ? operation.site : undefined;
    const step: Step = {
      ...{ process, name, occurrence, label, shape, writes, isRoutine, isFragile, expectsAnswer },
      path: site?.map(({ file, line, column }) => `${file}:${line}:${column}`).join(),
      place: site && !site.isShared ? placeOf(site) : undefined,
      records: recordsOf(operation),
      type: this.items.get(operation)?.length === 0 ? 'lookup' : typeOf(operation),
    };
    this.steps.set(operation, step);
    return step;
  }

  private stateOf(process: string): ProcessState {
    const state = this.states.get(process) ?? {
      counts: new Map(),
      pending: new Set(),
      previous: undefined,
      membership: undefined,
      hasCommitted: false,
      contents: new Contents(),
    };
    this.states.set(process, state);
    return state;
  }
}

function countKey({ protocol, name }: Operation): string {
  return `${protocol} ${name}`;
}

function typeOf({ protocol, name, isCall, isLookup }: Operation): Step['type'] {
  if (protocol === 'crash-point') return protocol;
  return isCall ? 'call' : isLookup || name === GREETING ? 'lookup' : 'kafka';
}
