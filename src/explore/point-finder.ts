import { KafkaOperation } from '../intercept/kafka/operation.js';
import type { Operation } from '../intercept/operation.js';
import type { Phase, SeenPoint } from './schedule.js';

/** Kafka's default for `group.consumer.session.timeout.ms`, and for a client's own session. */
const DEFAULT_SESSION_MS = 45_000;

interface Membership {
  readonly groupId: string;
  readonly sessionMs: number;
}

interface ProcessState {
  /** By protocol and name: how many operations have succeeded, and how often each crash point was passed. */
  readonly counts: Map<string, number>;
  previous: string | undefined;
  membership: Membership | undefined;
}

/** Follows each process through a run, and names the points that it comes by. */
export class PointFinder {
  private readonly states = new Map<string, ProcessState>();
  /** Calls of one kind may be under way together, so each has its number from when it is sent. */
  private readonly numbers = new WeakMap<Operation, number>();

  groupOf(process: string): string | undefined {
    return this.stateOf(process).membership?.groupId;
  }

  sessionMsOf(process: string): number {
    return this.stateOf(process).membership?.sessionMs ?? DEFAULT_SESSION_MS;
  }

  /** A restarted process is a member of nothing yet. */
  restarted(process: string): void {
    Object.assign(this.stateOf(process), { previous: undefined, membership: undefined });
  }

  before(process: string, operation: Operation): SeenPoint | undefined {
    if (operation.protocol === 'crash-point') return this.complete(process, 'at', operation);
    if (operation.isRoutine) return undefined;
    const point = this.next(process, 'before', operation);
    if (!operation.isCall) return point;
    this.numbers.set(operation, point.occurrence);
    this.stateOf(process).counts.set(countKey(operation), point.occurrence);
    return point;
  }

  /** To be called once for each operation that its server has answered. */
  after(process: string, operation: Operation, answer: unknown): SeenPoint | undefined {
    const state = this.stateOf(process);
    if (!operation.madeProgress(answer)) {
      const number = this.numbers.get(operation);
      // The attempt that follows takes its place.
      if (answer && number && number === state.counts.get(countKey(operation)))
        state.counts.set(countKey(operation), number - 1);
      return undefined;
    }
    state.membership = membershipFrom(operation) ?? state.membership;
    return this.complete(process, 'after', operation);
  }

  /** Names a point, and counts its operation as done. */
  private complete(process: string, phase: Phase, operation: Operation): SeenPoint {
    const state = this.stateOf(process);
    const point = this.next(process, phase, operation);
    if (!this.numbers.has(operation)) state.counts.set(countKey(operation), point.occurrence);
    if (!point.isLookup) state.previous = point.label;
    return point;
  }

  private next(process: string, phase: Phase, operation: Operation): SeenPoint {
    const { counts, previous, membership } = this.stateOf(process);
    const { name, label, isLookup, expectsAnswer, isCall = false, isFragile = false } = operation;
    return {
      process,
      phase,
      name,
      occurrence: this.numbers.get(operation) ?? (counts.get(countKey(operation)) ?? 0) + 1,
      label,
      previous,
      isLookup,
      expectsAnswer,
      errors: phase === 'at' ? [] : operation.transientErrors(phase),
      isCall,
      isFragile,
      isGroupMember: membership !== undefined,
    };
  }

  private stateOf(process: string): ProcessState {
    const state = this.states.get(process) ?? { counts: new Map(), previous: undefined, membership: undefined };
    this.states.set(process, state);
    return state;
  }
}

function countKey({ protocol, name }: Operation): string {
  return `${protocol} ${name}`;
}

function membershipFrom(operation: Operation): Membership | undefined {
  if (!(operation instanceof KafkaOperation)) return undefined;
  const { api, body } = operation.request;
  if (api === 'JoinGroup') return { groupId: body.groupId, sessionMs: body.sessionTimeoutMs };
  return api === 'ConsumerGroupHeartbeat' ? { groupId: body.groupId, sessionMs: DEFAULT_SESSION_MS } : undefined;
}
