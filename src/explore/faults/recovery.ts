import type { UnreadInputError } from '../../api/handles/quiescence/catch-up.js';
import type { Liveness, Stall } from '../../api/handles/quiescence/liveness.js';
import type { FaultControl } from '../../api/views.js';
import { KafkaDoubleError, WaitTimeoutError } from '../../base/errors.js';
import { printable } from '../../history/words.js';

/** How long an app must stay up to count as recovered. */
const CALM_MS = 60_000;
/** Of real time: as long as a session lasts, and a moment for an undisturbed run, which has nothing to get over. */
const AFTER_FAULTS = { realTimeout: 60_000, awaitsTimers: true };
const UNDISTURBED = { realTimeout: 5000, timeout: 60_000 };
const LATE_POINT = { realTimeout: 60_000, timeout: 60_000 };

/** The scenario has passed, and has left a consumer that would never work again. */
export class StalledError extends KafkaDoubleError {
  override name = 'StalledError';
}

export interface Recovery {
  readonly control: FaultControl;
  readonly liveness: Liveness;
  calmSince(): number;
  /** False for a consumer that stops without any fault too. */
  counts(stall: Stall): boolean;
}

/** In real time an app may look idle while it works on its way to a point, as it does in a sleep. */
export async function awaitPoints(control: FaultControl, haveCome: () => boolean): Promise<void> {
  if (haveCome()) return;
  const condition = { description: "the replay's point", check: haveCome, isSelfContained: true };
  await control.runtime.waits.until(condition, LATE_POINT).catch((error) => {
    if (!(error instanceof WaitTimeoutError)) throw error;
  });
  await control.awaitQuiescence();
}

/** Lets the faults end, and the app run on. Gives the consumers that are then not at work. */
export async function awaitRecovery(recovery: Recovery, wasDisturbed: boolean): Promise<Stall[]> {
  const { control, liveness } = recovery;
  const { runtime } = control;
  const { disturbances, waits, holds, lateWrites } = runtime;
  lateWrites.simulatedMayAct();
  while (!runtime.isHolding()) {
    const check = () => disturbances.ongoing === 0;
    await waits.until({ description: 'a fault to end', check, readsClusterOnly: true }, { realTimeout: 180_000 });
    const { count } = disturbances;
    // Where it would take real time, the scenario's own waits have said how long to look.
    const restMs =
      runtime.isTimeSimulated && !holds.keepsRealSpeed() ? recovery.calmSince() + CALM_MS - runtime.now() : 0;
    if (restMs > 0 && runtime.runningProcesses().length > 0) await waits.sleep(restMs);
    const stalls = await liveness.await(recovery.counts, wasDisturbed ? AFTER_FAULTS : UNDISTURBED);
    if (disturbances.count === count) return stalls;
  }
  return [];
}

export function unstarted({ processes: [process = ''], topic }: UnreadInputError): Stall {
  return { process, group: '', kind: 'unstarted', description: `never began to read "${topic}"` };
}

export function stalledError({ process, description }: Stall, control: FaultControl): Error {
  const headline = `The scenario passed, but ${printable(process)} has not recovered: it ${description}.`;
  return new StalledError(`${headline}\n\n${control.runtime.describeActivity()}`);
}
