import { isCommit, type Step } from '../points/step.js';
import { SERVER_FAULTS } from '../types.js';
import type { Pattern } from './patterns.js';
import type { Evidence, Strike } from './trace.js';

const MAY_TAKE_WORK = /^(postgres|mysql)\.(UPDATE|DELETE|COMMIT)|^redis\.(\w*POP|\w?REM|XACK|DEL|EVAL)|^mongodb\./;

/** How a run's effects differ from the undisturbed run's. */
interface Damage {
  readonly isLoss: boolean;
  readonly isRepeat: boolean;
  /** A write that came more often. */
  readonly extra: Step | undefined;
  /** The label of the sink that differs. */
  readonly sink: string | undefined;
}

/** The classic bug that best explains a run whose effects are wrong. */
export function patternOf(evidence: Evidence, damage: Damage): Pattern | undefined {
  const last = evidence.struck.at(-1);
  if (!last) return undefined;
  const { fault, point } = last;
  if (damage.isLoss && isLeftBehind(evidence, last, damage)) return 'committed-early';
  if (damage.isRepeat && (evidence.wasRedelivered || fault.kind !== 'reorder')) return 'repeated';
  if (fault.variant === 'lagging') return 'unreplicated';
  if (fault.kind === 'reorder') return 'race';
  if (damage.isLoss) return patternOfLoss(evidence, last, damage);
  return evidence.wasRestarted && point.hasCommitted ? 'in-memory' : undefined;
}

/** The process died amid writes to the store that has the loss, for a record that never came again. So no mark hid it. */
function isLeftBehind(
  { wasRestarted, wasRedelivered, wasCommitted }: Evidence,
  { fault, point, lastWrite }: Strike,
  { sink = '' }: Damage,
): boolean {
  const protocol = sink.startsWith('table ') ? 'postgres.' : sink.startsWith('Redis ') ? 'redis.' : undefined;
  if (!protocol || !lastWrite?.name.startsWith(protocol) || fault.kind === 'stop') return false;
  return wasRestarted && !wasRedelivered && (wasCommitted || point.hasCommitted);
}

function patternOfLoss(
  evidence: Evidence,
  { fault, point, lastWrite }: Strike,
  { extra }: Damage,
): Pattern | undefined {
  const { effects, wasRedelivered, wasRestarted, wasCommitted } = evidence;
  if (fault.kind === 'stop' && wasCommitted) return 'shutdown';
  // The retry of a write whose answer was lost finds its own mark.
  if (fault.phase === 'after' && point.step.type === 'call' && extra?.name === point.step.name) return 'marked-early';
  if (SERVER_FAULTS.includes(fault.kind) && !wasRestarted && !wasRedelivered)
    return point.step.type === 'lookup' && !lastWrite && !point.group && !wasCommitted ? 'start-failed' : 'swallowed';
  // The first error may have ended the process, and the next start have met the same outage.
  if (fault.kind === 'outage' && evidence.wasCommittedAfterRefusal) return 'swallowed';
  if (!lastWrite) return undefined;
  if (isCommit(lastWrite)) return 'committed-early';
  // Other writes may have followed the commit. An outbox loses work with no redelivery too, but takes it from its store.
  const wasPassed = wasRestarted && !wasRedelivered && point.hasCommitted;
  if (wasPassed && !MAY_TAKE_WORK.test(lastWrite.name)) return 'committed-early';
  if (lastWrite.type === 'call' || (wasRedelivered && effects.some(({ type }) => type === 'call')))
    return 'marked-early';
  // Another thread's Produce may have landed since the commit.
  return point.carried && point.hasCommitted ? 'committed-early' : undefined;
}
