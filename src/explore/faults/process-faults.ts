import { crash, Hold } from '../../intercept/effects.js';
import type { Interception } from '../../intercept/operation.js';
import type { FaultHost } from './fault-host.js';

/** Time for the rest of the group to notice that a member has expired, and to take over its work. */
const TAKEOVER_MS = 15_000;
/** Kubernetes' default. */
const GRACE_PERIOD_MS = 30_000;

export function crashProcess({ control }: FaultHost, process: string, at: Interception): Promise<void> {
  crash(control.effects, at, { process }, 'its process crashed');
  return control.restart(process, 0);
}

/** A deploy. The operation goes on, since the process is still there to hear its answer. */
export async function stopProcess({ control }: FaultHost, process: string, at: Interception): Promise<void> {
  const { effects } = control;
  const start = control.latestStart(process);
  const restarted = control.restart(process, 0);
  const kill = effects.clock.deadline({ kind: 'timeout', delayMs: GRACE_PERIOD_MS, owners: () => [start] }, () =>
    start?.end({ change: 'crashed', code: null, reason: 'SIGKILL, 30s after SIGTERM' }),
  );
  control.excuse(GRACE_PERIOD_MS);
  if (start?.isAlive) start.terminate();
  at.proceed();
  await restarted.finally(() => kill.cancel());
}

/** A request that was on its way lands afterwards, as a zombie's does. */
export async function pauseProcess(host: FaultHost, process: string, at: Interception): Promise<void> {
  const [hold, start] = [new Hold(at), host.control.latestStart(process)];
  start?.setPaused(true);
  await host.last(host.finder.sessionMsOf(process) + TAKEOVER_MS);
  host.control.effects.act(() => {
    if (start?.isAlive) start.setPaused(false);
    hold.release();
  });
}

export async function rebalanceGroup({ control, finder }: FaultHost, process: string, at: Interception): Promise<void> {
  const [hold, groupId] = [new Hold(at), finder.groupOf(process)];
  const group = groupId === undefined ? undefined : control.handles.group(groupId);
  const { state } = (await group?.describe()) ?? {};
  // In any other state it is empty or rebalancing already, and may be waiting for this very process.
  if (state === 'Stable') await group?.rebalance();
  control.effects.act(() => hold.release());
}
