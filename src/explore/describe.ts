import { printable } from '../history/words.js';
import { DROPPED } from '../intercept/calls/call.js';
import type { PlannedFault, SeenPoint } from './schedule.js';

function where({ phase, label, previous }: SeenPoint): string {
  if (phase === 'at') return `at ${label}`;
  if (phase === 'after') return `once ${label} was applied, before it heard the answer`;
  if (phase === 'answered') return `just after the answer to ${label}`;
  if (previous === undefined) return `before ${label}`;
  return `after ${previous}, before ${previous === label ? 'its next ' : ''}${label}`;
}

/** A fault that was injected, in the user's terms. */
export function describeFault({ kind, error, phase }: PlannedFault, point: SeenPoint): string {
  const who = printable(point.process);
  const request = `${who}'s ${point.label}`;
  switch (kind) {
    case 'crash':
      return `${who} crashed ${where(point)}`;
    case 'pause':
      return `${who} was paused for longer than its session ${where(point)}`;
    case 'rebalance':
      return `${who} was caught in a rebalance ${where(point)}`;
    case 'lost-response':
      return `the answer to ${request} was lost`;
    case 'error':
      if (error === DROPPED) return `the connection dropped before ${request} was applied`;
      return `${request} ${phase === 'after' ? 'was applied, but answered' : 'was refused with'} ${error}`;
    case 'broker-crash':
      return `the broker crashed ${phase === 'after' ? `after applying ${request}, before answering` : `before applying ${request}`}`;
  }
}

/** A fault that was never injected, of which only the plan is known. */
export function describePlan({ kind, process, phase, name, occurrence }: PlannedFault): string {
  const what = phase === 'at' ? `crashPoint('${name}')` : name;
  return printable(
    `${kind} ${phase === 'answered' ? 'on the answer to' : phase} ${what} number ${occurrence} of ${process}`,
  );
}
