import type { FaultControl } from '../api/views.js';
import { type Interception, type Operation, processOf } from '../intercept/operation.js';
import type { Handler, Interceptor } from '../intercept/pipeline.js';
import { describeFault } from './describe.js';
import { FaultKinds } from './fault-kinds.js';
import { PointFinder } from './point-finder.js';
import { type PlannedFault, pointKey, type Schedule, type SeenPoint } from './schedule.js';

/** As a supervisor's: how long after it threw a process is started again, and how often. */
const RESTART_DELAY_MS = 1000;
const MOST_RESTARTS = 20;

/** Stands in front of the test's own rules for one run. It notes the points that go by, and injects the planned faults. */
export class FaultInjector implements Interceptor {
  /** A planned error must not use up a rule of the test. */
  readonly bypassesOthers = true;
  /** Those since the last fault: where one more could go. */
  points: SeenPoint[] = [];
  /** What has happened, a sentence for each fault. */
  readonly injected: string[] = [];
  hasSeenRealTime = false;
  private readonly seen = new Set<string>();
  /** The faults whose points have yet to come. */
  private readonly waiting: PlannedFault[];
  private readonly notInjected: Set<PlannedFault>;
  private readonly afterPoints = new WeakMap<Operation, SeenPoint>();
  private readonly finder = new PointFinder();
  private readonly kinds: FaultKinds;
  private restarts = 0;
  private isStopped = false;

  constructor(
    private readonly control: FaultControl,
    schedule: Schedule,
  ) {
    this.waiting = [...schedule];
    this.notInjected = new Set(schedule);
    this.kinds = new FaultKinds(control, this.finder);
    control.disturbances.planned = schedule.length;
    control.history.watch({
      requested: ({ owner }) => {
        this.hasSeenRealTime ||= owner.presence === 'connected';
      },
    });
    control.history.onRecord((happening) => {
      if (happening.type !== 'process') return;
      if (happening.change === 'started') this.finder.restarted(happening.process);
      if (happening.change === 'threw') this.supervise(happening.process);
    });
  }

  /** The faults that were never injected. */
  get missed(): Schedule {
    return [...this.notInjected];
  }

  /** No fault is injected once the scenario has ended. */
  stop(): void {
    this.isStopped = true;
  }

  accepts(operation: Operation): boolean {
    return operation.protocol !== 'step' && operation.isConnected;
  }

  before(at: Interception): void {
    const process = processOf(at.operation);
    this.pass(process === undefined ? undefined : this.finder.before(process, at.operation), at);
  }

  after(at: Interception): void {
    const { operation, answer } = at;
    const process = operation.isConnected ? processOf(operation) : undefined;
    const point = process === undefined ? undefined : this.finder.after(process, operation, answer);
    if (point) this.afterPoints.set(operation, point);
    this.pass(point, at);
  }

  answered(operation: Operation): Handler | undefined {
    const after = this.afterPoints.get(operation);
    const point = after && ({ ...after, phase: 'answered', errors: [] } as const);
    const fault = point && this.arriveAt(point);
    return fault && ((at) => (this.isStopped ? at.proceed() : this.inject(fault, point, at)));
  }

  private pass(point: SeenPoint | undefined, at: Interception): void {
    const fault = point && this.arriveAt(point);
    if (fault) this.inject(fault, point, at);
    else at.proceed();
  }

  /** Notes a point the first time that it comes, and gives the fault that is planned there. */
  private arriveAt(point: SeenPoint): PlannedFault | undefined {
    const key = pointKey(point);
    if (this.isStopped) return undefined;
    if (!this.seen.has(key)) this.points.push(point);
    this.seen.add(key);
    const index = this.waiting.findIndex((fault) => pointKey(fault) === key);
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
  }

  private inject(fault: PlannedFault, point: SeenPoint, at: Interception): void {
    const sentence = describeFault(fault, point);
    this.injected.push(sentence);
    this.notInjected.delete(fault);
    // A request that met a fault may be retried, and the retry is a point for the next fault.
    this.points = [];
    this.seen.clear();
    this.control.disturbances.planned--;
    this.control.history.record({ type: 'fault', rule: `explore: ${sentence}`, process: fault.process });
    this.recover(() => this.kinds.apply(fault, at));
  }

  private supervise(process: string): void {
    if (this.injected.length === 0 || this.isStopped || ++this.restarts > MOST_RESTARTS) return;
    this.recover(() => this.control.restart(process, RESTART_DELAY_MS));
  }

  private recover(recovery: () => Promise<void>): void {
    const { disturbances, effects } = this.control;
    disturbances
      .track(recovery)
      .catch((error) => this.isStopped || effects.fail(error))
      // Waits look again only after something has happened in the cluster.
      .finally(() => effects.act(() => {}));
  }
}
