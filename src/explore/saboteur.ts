import type { Gate, TestBed } from '../api/test-bed.js';
import { isIdle } from '../history/idle.js';
import type { Link } from '../history/traffic.js';
import type { Passage } from '../intercept/kafka/stage.js';
import type { PointVisit } from '../intercept/rules/fault-host.js';
import type { Request, Response } from '../kafka/protocol/apis.js';
import { describeFault } from './describe.js';
import { PointFinder } from './point-finder.js';
import { type PlannedFault, pointKey, type Schedule, type SeenPoint } from './schedule.js';
import { type Moment, Strikes } from './strikes.js';

/** As a supervisor's: how long after it threw a process is started again, and how often. */
const RESTART_DELAY_MS = 1000;
const MOST_RESTARTS = 20;
/** How long a process is given to act on an answer, where nothing shows when it has: it lives in real time. */
const REACTION_MS = 20;

/** Stands in front of the test's own rules for one run. It notes the points that go by, and strikes at the planned ones. */
export class Saboteur implements Gate {
  /** Those since the last fault struck: where one more could go. */
  points: SeenPoint[] = [];
  /** What has happened, a sentence for each fault. */
  readonly struck: string[] = [];
  hasSeenRealTime = false;
  private readonly seen = new Set<string>();
  /** The faults whose points have yet to come. */
  private readonly waiting: PlannedFault[];
  private readonly unstruck: Set<PlannedFault>;
  private readonly finder: PointFinder;
  private readonly strikes: Strikes;
  /** By process: what strikes as soon as it has dealt with an answer. */
  private readonly imminent = new Map<string, (moment: Moment) => void>();
  private restarts = 0;
  private isOver = false;

  constructor(
    private readonly bed: TestBed,
    schedule: Schedule,
  ) {
    this.waiting = [...schedule];
    this.unstruck = new Set(schedule);
    this.finder = new PointFinder(bed.history);
    this.strikes = new Strikes(bed, this.finder);
    bed.disturbances.planned = schedule.length;
    bed.history.onRecord((happening) => {
      if (happening.type !== 'process') return;
      if (happening.change === 'started') this.finder.restarted(happening.process);
      if (happening.change === 'threw') this.supervise(happening.process);
    });
  }

  /** The faults that never struck. */
  get missed(): Schedule {
    return [...this.unstruck];
  }

  /** Nothing strikes once the scenario has ended. */
  standDown(): void {
    this.isOver = true;
  }

  handle(link: Link, request: Request, passage: Passage): void {
    const { process } = link;
    this.hasSeenRealTime ||= link.owner.presence === 'connected';
    if (process === undefined || !link.isOpen) {
      this.bed.faults.handle(link, request, passage);
      return;
    }
    const proceed = () =>
      this.bed.faults.handle(link, request, {
        ...passage,
        respond: (response) => this.respond(process, { link, request, response, passage }),
      });
    const moment = { exchange: { link, request, passage }, proceed };
    if (isIdle(request) || !this.strikeImminent(process, moment))
      this.pass(this.finder.before(process, request), moment);
  }

  point(visit: PointVisit, proceed: () => void): void {
    const moment = { proceed: () => this.bed.faults.point(visit, proceed) };
    if (!this.strikeImminent(visit.process, moment)) this.pass(this.finder.at(visit.process, visit.name), moment);
  }

  private respond(process: string, exchange: NonNullable<Moment['exchange']>): void {
    const { link, request, response, passage } = exchange;
    // One that a rule of the test's has swallowed has no response either.
    const isHeard = link.isOpen && (response !== undefined || request.api === 'Produce');
    const point = isHeard ? this.finder.after(process, request, response) : undefined;
    const proceed = () =>
      point && response ? this.deliver(point, link, response, passage) : passage.respond(response);
    this.pass(point, { exchange, proceed });
  }

  private deliver(after: SeenPoint, link: Link, response: Response, passage: Passage): void {
    const point = { ...after, phase: 'answered' } as const;
    const fault = this.arriveAt(point);
    if (!fault) {
      passage.respond(response);
      return;
    }
    const { clock } = this.bed.driver;
    const strikeNow = () => void this.strikeImminent(point.process, { proceed() {} });
    // These two fire just before and just after the response arrives.
    clock.afterRoundTrip(() => this.imminent.set(point.process, (moment) => this.strike(fault, point, moment)));
    passage.respond(response);
    // The connection may write the response only once this call has returned.
    if (link.owner.presence === 'simulated') clock.defer(() => clock.afterRoundTrip(strikeNow));
    else clock.deadline({ kind: 'timeout', delayMs: REACTION_MS, owners: () => [link.owner] }, strikeNow);
  }

  private strikeImminent(process: string, moment: Moment): boolean {
    const strike = this.isOver ? undefined : this.imminent.get(process);
    this.imminent.delete(process);
    strike?.(moment);
    return strike !== undefined;
  }

  private pass(point: SeenPoint | undefined, moment: Moment): void {
    const fault = point && this.arriveAt(point);
    if (fault) this.strike(fault, point, moment);
    else moment.proceed();
  }

  /** Notes a point the first time that it comes, and gives the fault that is planned there. */
  private arriveAt(point: SeenPoint): PlannedFault | undefined {
    const key = pointKey(point);
    if (this.isOver) return undefined;
    if (!this.seen.has(key)) this.points.push(point);
    this.seen.add(key);
    const index = this.waiting.findIndex((fault) => pointKey(fault) === key);
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
  }

  private strike(fault: PlannedFault, point: SeenPoint, moment: Moment): void {
    const sentence = describeFault(fault, point);
    this.struck.push(sentence);
    this.unstruck.delete(fault);
    // The request that a fault has struck may be tried again, and struck again.
    this.points = [];
    this.seen.clear();
    this.bed.disturbances.planned--;
    this.bed.history.record({ type: 'fault', rule: `explore: ${sentence}`, process: fault.process });
    this.recover(() => this.strikes.strike(fault, moment));
  }

  private supervise(process: string): void {
    if (this.struck.length === 0 || this.isOver || ++this.restarts > MOST_RESTARTS) return;
    this.recover(() => this.bed.processes.revive(process, RESTART_DELAY_MS));
  }

  private recover(recovery: () => Promise<void>): void {
    const { disturbances, driver, faultHost } = this.bed;
    disturbances
      .track(recovery)
      .catch((error) => this.isOver || faultHost.fail(error))
      .finally(() => driver.act(() => {}));
  }
}
