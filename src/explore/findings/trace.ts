import type { FaultControl } from '../../api/views.js';
import { CallOperation } from '../../intercept/calls/operation.js';
import type { Operation } from '../../intercept/operation.js';
import type { Caller } from '../../sim/net/call-tap.js';
import { fetchedIn } from '../points/kafka-facts.js';
import type { PointFinder } from '../points/point-finder.js';
import { isCommit, isEffect, type SeenPoint, type Step } from '../points/step.js';
import type { PlannedFault } from '../schedule.js';
import { loggedErrors } from './logged-errors.js';

const RECENT_MS = 60_000;

/** A fault that was injected. */
export interface Strike {
  readonly fault: PlannedFault;
  readonly point: SeenPoint;
  /** The last effect or commit of its process before that. */
  readonly lastWrite: Step | undefined;
}

/** What one run did, as far as it explains a failure. */
export interface Evidence {
  readonly struck: readonly Strike[];
  /** Each effect that was applied, in order. */
  readonly effects: readonly Step[];
  /** The shapes of the operations that a fault has struck or turned away. */
  readonly refused: readonly string[];
  /** Since the last fault. */
  readonly wasRedelivered: boolean;
  readonly wasRestarted: boolean;
  /** Whether the start that was struck went on to commit. */
  readonly wasCommitted: boolean;
  /** Whether a process committed records whose last attempt a server had turned away. */
  readonly wasCommittedAfterRefusal: boolean;
  /** Whether a process was still making calls at the end. */
  readonly keepsCalling: boolean;
  /** What a process threw since the first fault, or else the lines that it printed which read as errors. */
  readonly appErrors: readonly string[];
}

/** Gathers the evidence of a run. */
export class Trace {
  readonly struck: Strike[] = [];
  /** The servers that processes have called. */
  readonly endpoints = new Set<string>();
  hasSeenRealTime = false;
  /** Whether a child ran whose ports and hard-coded servers are not known. */
  hasSeenUnknownPorts = false;
  /** A write that was no point, since it was taken for a poll. */
  unexplored: string | undefined;
  private readonly effects: Step[] = [];
  private readonly refused = new Set<string>();
  private readonly lastWrites = new Map<string, Step>();
  /** By group and partition. */
  private readonly deliveredTo = new Map<string, number>();
  private since = { wasRedelivered: false, wasRestarted: false, wasCommitted: false };
  /** By process: the server that has turned its work away, until that gets through or its records come again. */
  private readonly refusedBy = new Map<string, string>();
  private wasCommittedAfterRefusal = false;
  private lastCallAt = Number.NEGATIVE_INFINITY;
  private readonly processes = new Set<string>();
  private thrown: string | undefined;
  /** By process: the start that was running at the first fault, and what it had printed by then. */
  private readonly earlierOutput = new Map<string, { readonly start: { readonly output: string }; text: string }>();

  constructor(
    private readonly control: FaultControl,
    private readonly finder: Pick<PointFinder, 'groupOf'>,
  ) {
    const { history } = control.runtime;
    history.watch({
      requested: ({ owner }) => {
        this.hasSeenRealTime ||= owner.presence === 'connected';
      },
    });
    history.onRecord((happening) => {
      if (happening.type === 'call') this.lastCallAt = control.runtime.now();
      if (happening.type === 'process') this.noteProcess(happening.process);
      if (happening.type !== 'process' || this.struck.length === 0) return;
      const { change, process, reason } = happening;
      if (change === 'started' && this.earlierOutput.has(process)) this.since.wasRestarted = true;
      if (change === 'threw' && !/ (process\.exit\(|exited with code )/.test(String(reason)))
        this.thrown ??= `${process} threw: ${reason}`;
    });
  }

  applied({ step, carried }: SeenPoint, { isCall, endpoint }: Operation): void {
    if (isCall && endpoint !== undefined) this.endpoints.add(endpoint);
    if (this.refusedBy.get(step.process) === endpoint) this.refusedBy.delete(step.process);
    this.wasCommittedAfterRefusal ||= isCommit(step) && this.refusedBy.has(step.process);
    // Threads batch differently each time, so each of their records counts by itself.
    for (const { label = step.label } of isEffect(step) ? (carried ?? [step]) : [])
      this.effects.push(label === step.label ? step : { ...step, label });
    if (isEffect(step) || isCommit(step)) this.lastWrites.set(step.process, step);
    const isStruck = step.process === this.struck.at(-1)?.point.process;
    if (isCommit(step) && isStruck && !this.since.wasRestarted) this.since.wasCommitted = true;
  }

  turnedAway(operation: Operation): void {
    this.refused.add(operation.shape ?? operation.label);
    if (operation instanceof CallOperation && !operation.isRoutine)
      this.callRefused(operation.owner, operation.endpoint);
  }

  callRefused({ name, hasWorkInHand }: Caller, endpoint: string): void {
    if (hasWorkInHand) this.refusedBy.set(name, endpoint);
  }

  passedOver({ description }: Operation, answer: unknown): void {
    if (!/^(0 rows|nothing|0)$/.test(Object(answer).outcome)) this.unexplored ??= description;
  }

  /** `answer` is as a fault has left it. */
  heard({ process }: Step, answer: unknown): void {
    for (const { key, batches } of fetchedIn(answer)) {
      const name = `${key} ${this.finder.groupOf(process)}`;
      const earlier = this.deliveredTo.get(name) ?? -1;
      if (Number(batches[0]?.lastOffset) <= earlier) {
        this.since.wasRedelivered = true;
        this.wasCommittedAfterRefusal = false;
        this.refusedBy.delete(process);
      }
      this.deliveredTo.set(name, Math.max(earlier, Number(batches.at(-1)?.lastOffset)));
    }
  }

  injected(fault: PlannedFault, point: SeenPoint): void {
    const { runtime, latestStart } = this.control;
    this.refused.add(point.step.shape);
    for (const name of this.struck.length === 0 ? runtime.runningProcesses() : []) {
      const start = latestStart(name);
      if (start) this.earlierOutput.set(name, { start, text: start.output });
    }
    this.struck.push({ fault, point, lastWrite: this.lastWrites.get(point.process) });
    this.since = { wasRedelivered: false, wasRestarted: false, wasCommitted: false };
  }

  conclude(): Evidence {
    const { struck, effects, since } = this;
    const keepsCalling = this.control.runtime.now() - this.lastCallAt < RECENT_MS;
    return {
      struck,
      effects,
      refused: [...this.refused],
      ...since,
      wasCommittedAfterRefusal: this.wasCommittedAfterRefusal,
      keepsCalling,
      appErrors: this.thrown ? [this.thrown] : [...this.processes].flatMap((name) => this.errorsLoggedBy(name)),
    };
  }

  private noteProcess(name: string): void {
    this.processes.add(name);
    const start = this.control.latestStart(name);
    this.hasSeenUnknownPorts ||= start !== undefined && start.httpServers === undefined;
  }

  private errorsLoggedBy(name: string): string[] {
    const { start = this.control.latestStart(name), text = '' } = this.earlierOutput.get(name) ?? {};
    return loggedErrors(start?.output ?? '', text).map((error) => `${name} logged: ${error}`);
  }
}
