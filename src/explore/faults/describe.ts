import { printable } from '../../history/words.js';
import { DROPPED } from '../../intercept/calls/call.js';
import { GREETING } from '../points/kafka-facts.js';
import type { SeenPoint, Step } from '../points/step.js';
import type { PlannedFault } from '../schedule.js';

type Namer = (step: Step) => string;

const SERVERS: Readonly<Record<string, string>> = {
  postgres: 'PostgreSQL',
  redis: 'Redis',
  mysql: 'MySQL',
  mongodb: 'MongoDB',
};

function serverOf({ type, name }: Step): string {
  if (type === 'call') return SERVERS[name.replace(/\..*/, '')] ?? 'the server';
  return name === 'Produce' ? 'the topic' : 'the broker';
}

function where({ phase, step, previous }: SeenPoint, nameOf: Namer): string {
  const label = nameOf(step);
  if (phase === 'at') return `at ${label}`;
  if (phase === 'after') return `once ${label} was applied, before it heard the answer`;
  if (phase === 'answered') return `just after the answer to ${label}`;
  if (previous === undefined) return `before ${label}`;
  return `after ${nameOf(previous)}, before ${previous.label === step.label ? 'its next ' : ''}${label}`;
}

/** A fault that was injected, in the user's terms. */
export function describeFault(fault: PlannedFault, point: SeenPoint, nameOf: Namer = ({ label }) => label): string {
  const { kind, error, phase, variant } = fault;
  const who = printable(point.process);
  const request = `${who}'s ${nameOf(point.step)}`;
  const moment = phase === 'after' ? `after applying ${request}, before answering` : `before applying ${request}`;
  const input = `${point.step.records} in ${printable(point.name)}`;
  switch (kind) {
    case 'crash':
      return `${who} crashed ${where(point, nameOf)}`;
    case 'stop':
      return `${who} got SIGTERM ${where(point, nameOf)}`;
    case 'pause':
      return `${who} was paused for longer than its session ${where(point, nameOf)}`;
    case 'rebalance':
      return `${who} was caught in a rebalance ${where(point, nameOf)}`;
    case 'lost-response':
      return `the answer to ${request} was lost`;
    case 'error':
      if (error === DROPPED) return `the connection dropped before ${request} was applied`;
      return `${request} ${phase === 'after' ? 'was applied, but answered' : 'was refused with'} ${error}`;
    case 'outage':
      if (point.name === GREETING) return `the broker was down for two minutes as ${who} first connected`;
      return `${serverOf(point.step)} went down for two minutes ${moment}`;
    case 'broker-crash':
      return `the broker crashed ${variant ? `after answering ${request}, before its followers had copied it` : moment}`;
    case 'broker-silence':
      return `the broker fell silent ${moment}`;
    case 'reorder':
      if (variant === 'late') return `${phase === 'after' ? `the answer to ${request}` : request} came late`;
      return `${request} brought only its ${variant === 'first' ? 'first record' : 'last partition'}`;
    case 'duplicate':
      return `the record ${input} came twice`;
    case 'poison':
      return `a ${variant === 'tombstone' ? 'tombstone' : 'malformed record'} came before ${input}`;
  }
}

/** A fault that was never injected, of which only the plan is known. */
export function describePlan({ kind, process, phase, name, occurrence, content, isGroup }: PlannedFault): string {
  if (kind === 'duplicate' || kind === 'poison') return printable(`${kind} at record number ${occurrence} of ${name}`);
  const what = phase === 'at' ? `crashPoint('${name}')` : name;
  const which = `number ${occurrence}${content ? ` with the content ${content}` : ''}`;
  const who = isGroup ? `the group ${process}` : process;
  return printable(`${kind} ${phase === 'answered' ? 'on the answer to' : phase} ${what} ${which} of ${who}`);
}
