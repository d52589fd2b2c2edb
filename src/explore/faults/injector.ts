import type { EncodedRecord } from '../../api/input-faults.js';
import type { FaultControl } from '../../api/views.js';
import type { ProcessEvent } from '../../base/events/events.js';
import { type Interception, type Operation, processOf } from '../../intercept/operation.js';
import type { Handler, Interceptor } from '../../intercept/pipeline.js';
import { Trace } from '../findings/trace.js';
import { isAt } from '../points/names.js';
import { PointFinder } from '../points/point-finder.js';
import type { SeenPoint } from '../points/step.js';
import { type PlannedFault, pointKey, type Schedule } from '../schedule.js';
import { SERVER_FAULTS } from '../types.js';
import { applyFault } from './apply.js';
import { describeFault } from './describe.js';
import type { FaultHost, Filter } from './fault-host.js';
import { inputPoint, withInputFault } from './input-faults.js';
import { keepLeadersOffCoordinator } from './server-faults.js';
import { Supervisor } from './supervisor.js';

export interface InjectorPlan {
  readonly schedule: Schedule;
  readonly hasCallSites: boolean;
  readonly hasInputPoints: boolean;
  isJob(process: string): boolean;
}

/** Stands in front of the test's own rules for one run. It notes the points that go by, and injects the planned faults. */
export class FaultInjector implements Interceptor, FaultHost {
  /** A planned error must not use up a rule of the test. */
  readonly bypassesOthers = true;
  readonly finder: PointFinder;
  readonly trace: Trace;
  /** Those since the last fault: where one more could go. */
  points: SeenPoint[] = [];
  /** When a process last started, or a fault ended. */
  calmSince: number;
  private readonly seen = new Set<string>();
  /** The faults whose points have yet to come. */
  private readonly waiting: PlannedFault[];
  private readonly afterPoints = new WeakMap<Operation, SeenPoint>();
  private readonly filters = new Set<Filter>();
  private readonly inputCounts = new Map<string, number>();
  private readonly supervisor: Supervisor;
  private faultsUnderWay = 0;
  private phase: 'injecting' | 'recovering' | 'over' = 'injecting';

  constructor(
    readonly control: FaultControl,
    private readonly plan: InjectorPlan,
  ) {
    const { schedule } = plan;
    const { disturbances, history, inputFaults } = control.runtime;
    this.waiting = [...schedule];
    this.finder = new PointFinder(control, plan.hasCallSites);
    this.trace = new Trace(control, this.finder);
    this.supervisor = new Supervisor(control, plan.isJob);
    this.calmSince = control.runtime.now();
    disturbances.planned = schedule.length;
    history.onRecord((happening) => happening.type === 'process' && this.processChanged(happening));
    inputFaults.splitsBatches = schedule.some(({ variant }) => variant === 'first');
    if (plan.hasInputPoints) inputFaults.replace = (topic, record) => this.appended(topic, record);
    if (schedule.some(({ variant }) => variant === 'lagging')) keepLeadersOffCoordinator(this);
  }

  /** The faults that were never injected. */
  get missed(): Schedule {
    return this.plan.schedule.filter((fault) => !this.trace.struck.some((one) => one.fault === fault));
  }

  /** No fault begins once the scenario has ended, but those under way run their course. */
  stopInjecting(): void {
    if (this.phase === 'injecting') this.phase = 'recovering';
  }

  stop(): void {
    this.phase = 'over';
  }

  intercept(filter: Filter): () => void {
    this.filters.add(filter);
    return () => void this.filters.delete(filter);
  }

  last(ms: number): Promise<void> {
    this.control.excuse(ms);
    return new Promise((resolve) => this.control.effects.clock.after(ms, resolve));
  }

  accepts(operation: Operation): boolean {
    return operation.protocol !== 'step' && operation.isConnected && processOf(operation) !== undefined;
  }

  before(at: Interception): void {
    this.filtered(at, () => this.pass(this.finder.before(String(processOf(at.operation)), at.operation), at));
  }

  after(at: Interception): void {
    const { operation, answer } = at;
    this.filtered(at, () => {
      const point = operation.isConnected
        ? this.finder.after(String(processOf(operation)), operation, answer)
        : undefined;
      if (!point && operation.mayBeWork) this.trace.passedOver(operation, answer);
      if (point) this.afterPoints.set(operation, point);
      if (point) this.trace.applied(point, operation);
      this.pass(point, at);
      if (point) this.trace.heard(point.step, answer);
    });
  }

  answered(operation: Operation): Handler | undefined {
    const after = this.afterPoints.get(operation);
    const point = after && ({ ...after, phase: 'answered', errors: [] } as const);
    const fault = point && this.arriveAt(point);
    return fault && ((at) => (this.phase === 'injecting' ? this.inject(fault, point, at) : at.proceed()));
  }

  private filtered(at: Interception, proceed: () => void): void {
    if (this.filters.size === 0 || ![...this.filters].some((filter) => filter(at, proceed))) proceed();
    else this.trace.turnedAway(at.operation);
  }

  private pass(point: SeenPoint | undefined, at: Interception): void {
    const fault = point && this.arriveAt(point);
    if (fault) this.inject(fault, point, at);
    else at.proceed();
  }

  private appended(topic: string, record: EncodedRecord): EncodedRecord[] {
    const occurrence = (this.inputCounts.get(topic) ?? 0) + 1;
    this.inputCounts.set(topic, occurrence);
    const point = inputPoint(topic, occurrence, record);
    const fault = this.arriveAt(point);
    if (fault) this.noteInjected(fault, point);
    return fault ? withInputFault(fault, record) : [record];
  }

  /** Notes a point the first time that it comes, and gives the fault that is planned there. */
  private arriveAt(point: SeenPoint): PlannedFault | undefined {
    const [item] = point.carried ?? [];
    const key = pointKey(point) + (item ? `${item.marks[0]} ${item.times[0]}` : '');
    if (this.phase !== 'injecting') return undefined;
    if (!this.seen.has(key)) this.points.push(point);
    this.seen.add(key);
    // A point with content is counted from the fault before it, and so waits its turn.
    const index = this.waiting.findIndex((fault, turn) => (turn === 0 || !fault.content) && isAt(fault, point));
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
  }

  private inject(fault: PlannedFault, point: SeenPoint, at: Interception): void {
    this.noteInjected(fault, point);
    this.faultsUnderWay++;
    this.recover(async () => {
      await applyFault(this, { ...fault, process: point.process }, at);
      this.faultsUnderWay--;
      this.supervisor.faultEnded();
    });
  }

  private noteInjected(fault: PlannedFault, point: SeenPoint): void {
    const { disturbances, history } = this.control.runtime;
    this.trace.injected(fault, point);
    // A request that met a fault may be retried, and the retry is a point for the next fault.
    this.points = [];
    this.seen.clear();
    this.finder.faultStruck();
    disturbances.planned--;
    disturbances.mayHaveLostCommits ||= point.step.type !== 'call' && SERVER_FAULTS.includes(fault.kind);
    history.record({ type: 'fault', rule: `explore: ${describeFault(fault, point)}`, process: point.process });
  }

  private processChanged(event: ProcessEvent): void {
    if (event.change === 'started') {
      this.finder.restarted(event.process);
      this.calmSince = this.control.runtime.now();
    }
    const hasEnded = event.change === 'threw' || event.change === 'exited';
    if (!hasEnded || this.trace.struck.length === 0 || this.phase === 'over') return;
    const restart = this.supervisor.ended(event, this.faultsUnderWay > 0);
    if (restart) this.recover(restart);
  }

  private recover(recovery: () => Promise<void>): void {
    const { runtime, effects } = this.control;
    runtime.disturbances
      .track(async () => {
        await recovery();
        this.calmSince = runtime.now();
      })
      .catch((error) => this.phase === 'over' || effects.fail(error))
      // Waits look again only after something has happened in the cluster.
      .finally(() => effects.act(() => {}));
  }
}
