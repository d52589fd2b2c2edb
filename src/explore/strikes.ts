import type { TestBed } from '../api/test-bed.js';
import type { Link } from '../history/traffic.js';
import { failRequest, failResponse } from '../intercept/kafka/failing/fail.js';
import { partsOf } from '../intercept/kafka/parts/parts.js';
import type { Passage } from '../intercept/kafka/stage.js';
import type { Request, Response } from '../kafka/protocol/apis.js';
import type { PointFinder } from './point-finder.js';
import type { PlannedFault } from './schedule.js';

/** Time for the rest of the group to notice that a member has expired, and to take over its work. */
const TAKEOVER_MS = 15_000;
/** Long enough for the controller to fence the broker and move its partitions. */
const BROKER_DOWN_MS = 10_000;

/** Where a process stands when a fault strikes. */
export interface Moment {
  /** Absent at a crash point, and once an answer has arrived. */
  readonly exchange?: { link: Link; request: Request; response?: Response | undefined; passage: Passage };
  /** Lets it go on as if nothing had happened. */
  proceed(): void;
}

/** Carries out faults, and the recovery that follows each. */
export class Strikes {
  constructor(
    private readonly bed: TestBed,
    private readonly finder: PointFinder,
  ) {}

  /** What the fault does at once is done before this returns. The promise is for the recovery. */
  async strike(fault: PlannedFault, moment: Moment): Promise<void> {
    switch (fault.kind) {
      case 'crash':
        return this.crash(fault, moment);
      case 'pause':
        return this.pause(fault, moment);
      case 'lost-response':
        return moment.exchange?.passage.disconnect('the response was lost');
      case 'error':
        return this.answerWithError(fault, moment);
      case 'rebalance':
        return this.rebalance(fault, moment);
      case 'broker-crash':
        return this.crashBroker(moment);
    }
  }

  private crash({ process }: PlannedFault, { exchange }: Moment): Promise<void> {
    this.bed.processes.latest(process)?.crash();
    exchange?.passage.disconnect('its process crashed');
    return this.bed.processes.revive(process, 0);
  }

  /** A request that was on its way lands afterwards, as a zombie's does. */
  private async pause({ process }: PlannedFault, { proceed }: Moment): Promise<void> {
    const incarnation = this.bed.processes.latest(process);
    incarnation?.setPaused(true);
    await this.sleep(this.finder.sessionMsOf(process) + TAKEOVER_MS);
    this.bed.driver.act(() => {
      if (incarnation?.isAlive) incarnation.setPaused(false);
      proceed();
    });
  }

  private answerWithError({ error, phase }: PlannedFault, { exchange, proceed }: Moment): void {
    if (!exchange || !error) {
      proceed();
      return;
    }
    const { request, response, passage } = exchange;
    const topicNames = (id: string) => this.bed.history.topicName(id);
    const failure = { error, scope: {}, parts: partsOf(request, topicNames), topicNames };
    if (phase === 'before') failRequest(request, passage, failure);
    else failResponse(request, response, passage, failure);
  }

  private async rebalance({ process }: PlannedFault, { proceed }: Moment): Promise<void> {
    const groupId = this.finder.groupOf(process);
    const group = groupId === undefined ? undefined : this.bed.handles.group(groupId);
    const { state } = (await group?.describe()) ?? {};
    // In any other state it is empty or rebalancing already, and may be waiting for this very process.
    if (state === 'Stable') await group?.rebalance();
    this.bed.driver.act(proceed);
  }

  private async crashBroker({ exchange, proceed }: Moment): Promise<void> {
    if (!exchange) return proceed();
    const broker = this.bed.handles.broker(exchange.link.broker);
    exchange.passage.disconnect('the broker crashed');
    await broker.crash();
    await this.sleep(BROKER_DOWN_MS);
    await broker.restart();
  }

  private sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.bed.driver.clock.after(ms, resolve));
  }
}
