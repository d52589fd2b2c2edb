import type { MachineEvent } from '../../../base/events/events.js';
import type { Admin } from '../admin.js';

/** A JVM may start and stop slowly, and a broker that has crashed waits for its old session to end. Neither shows progress. */
const REAL_TIMEOUT_MS = 180_000;

/** Does something to a machine, moving time as needed, and puts it in the history. */
export async function operate(
  { runtime, onDouble }: Admin,
  { machine, change }: Omit<MachineEvent, 'type'>,
  deed: () => Promise<void>,
): Promise<void> {
  const record = () => runtime.history.record({ type: 'machine', machine, change });
  const description = `${machine === 'controller' ? 'the controller' : `broker ${machine}`} to be ${change}`;
  // The double's consequences follow within the call, and belong after their cause. A real target may refuse.
  if (onDouble) record();
  await runtime.waits.wait(deed(), description, runtime.isTimeSimulated ? {} : { realTimeout: REAL_TIMEOUT_MS });
  if (!onDouble) record();
}
