import type { FaultControl } from '../api/views.js';
import { crash, disconnect, fail, Hold } from '../intercept/effects.js';
import type { Interception } from '../intercept/operation.js';
import type { PointFinder } from './point-finder.js';
import type { PlannedFault } from './schedule.js';

/** Time for the rest of the group to notice that a member has expired, and to take over its work. */
const TAKEOVER_MS = 15_000;
/** Long enough for the controller to fence the broker and move its partitions. */
const BROKER_DOWN_MS = 10_000;

/** Each kind of planned fault: its effect on an operation, and the recovery that follows. */
export class FaultKinds {
  constructor(
    private readonly control: FaultControl,
    private readonly finder: Pick<PointFinder, 'groupOf' | 'sessionMsOf'>,
  ) {}

  /** What the fault does at once is done before this returns. The promise is for the recovery. */
  async apply({ kind, process, error }: PlannedFault, at: Interception): Promise<void> {
    switch (kind) {
      case 'crash':
        crash(this.control.effects, at, { process }, 'its process crashed');
        return this.control.restart(process, 0);
      case 'pause':
        return this.pause(process, new Hold(at));
      case 'lost-response':
        return disconnect(at, 'the response was lost');
      case 'error':
        return error === undefined ? at.proceed() : fail(at, { error });
      case 'rebalance':
        return this.rebalance(process, new Hold(at));
      case 'broker-crash':
        return this.crashBroker(at);
    }
  }

  /** A request that was on its way lands afterwards, as a zombie's does. */
  private async pause(process: string, hold: Hold): Promise<void> {
    const resume = this.control.pause(process);
    await this.sleep(this.finder.sessionMsOf(process) + TAKEOVER_MS);
    this.control.effects.act(() => {
      resume();
      hold.release();
    });
  }

  private async rebalance(process: string, hold: Hold): Promise<void> {
    const groupId = this.finder.groupOf(process);
    const group = groupId === undefined ? undefined : this.control.handles.group(groupId);
    const { state } = (await group?.describe()) ?? {};
    // In any other state it is empty or rebalancing already, and may be waiting for this very process.
    if (state === 'Stable') await group?.rebalance();
    this.control.effects.act(() => hold.release());
  }

  private async crashBroker(at: Interception): Promise<void> {
    const { server } = at.operation;
    if (!server || !('broker' in server)) return at.proceed();
    const broker = this.control.handles.broker(server.broker);
    disconnect(at, 'the broker crashed');
    await broker.crash();
    await this.sleep(BROKER_DOWN_MS);
    await broker.restart();
  }

  private sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.control.effects.clock.after(ms, resolve));
  }
}
