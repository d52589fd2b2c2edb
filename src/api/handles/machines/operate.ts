import type { MachineEvent } from '../../../base/events/events.js';
import type { Admin } from '../admin.js';

/** A JVM on a busy machine starts and stops slowly, and shows no progress meanwhile. */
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
  await runtime.waits.wait(deed(), description, onDouble ? {} : { realTimeout: REAL_TIMEOUT_MS });
  if (!onDouble) record();
}
