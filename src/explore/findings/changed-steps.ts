import { withoutIds } from '../../intercept/calls/secrets.js';
import type { Step } from '../points/step.js';
import type { Run } from '../run.js';
import type { Evidence } from './trace.js';
import { twinOf } from './twins.js';

/** A path or a key may hold a value that differs between runs. */
const hasValues = ({ name }: Step) => /^(http|redis)\./.test(name);
const isWrite = ({ label }: Step) => label !== 'COMMIT';

/** The first effect of the undisturbed run that another has less often, and the last that it has more often. */
export function compareEffects(expected: readonly Step[], actual: readonly Step[]): { missing?: Step; extra?: Step } {
  const surplus = surplusOf(expected, actual, kindOf);
  const missing = expected.find((step) => surplus(step) < 0);
  const extra = expected.findLast((step) => surplus(step) > 0 && isWrite(step));
  return { ...(missing && { missing }), ...(extra && { extra }) };
}

/**
 * Names the place where the work that a run has lost would have ended. One bug loses more or less of a record's work,
 * depending on where the fault strikes, but always up to the same step. Gives nothing where no place can be told.
 */
export function endOfLostWork(
  evidence: Evidence,
  undisturbed: Run | undefined,
  isSwallowed: boolean,
): string | undefined {
  const expected = undisturbed?.evidence.effects ?? [];
  const { point, lastWrite } = evidence.struck.at(-1) ?? {};
  const missing = missingSteps(expected, evidence.effects);
  const writes = missing.filter(isWrite);
  const struck =
    point && writes.some(({ shape }) => shape === point.step.shape) ? twinOf(point.step, undisturbed) : undefined;
  // A step that was refused too, rather than skipped, has swallowed an error of its own.
  const skipped = writes.findLast(({ shape }) => !isSwallowed || !evidence.refused.includes(shape));
  const rolledBack = missing.length > 0 && lastWrite ? twinOf(lastWrite, undisturbed) : undefined;
  const end = skipped ?? struck ?? writes.at(-1) ?? rolledBack;
  if (!end || (hasValues(end) && !end.path)) return undefined;
  const stem = stemOf(expected.find((step) => kindOf(step) === kindOf(end) && step.path === end.path) ?? end);
  // By number among its like, which holds while the app's lines move.
  const paths = [...new Set(expected.filter((step) => stemOf(step) === stem).map(({ path }) => path))];
  return `${stem} ${Math.max(0, paths.indexOf(end.path))}`;
}

/** A mark and a total may both be a SET, so a key's prefix counts too. */
function kindOf(step: Step): string {
  if (step.name.startsWith('redis.')) return withoutIds(stemOf(step).replaceAll(' ', '/'));
  return hasValues(step) ? step.name : step.label;
}

/** Such as "SET paid" or "POST /orders", without the values that follow. */
function stemOf(step: Step): string {
  return hasValues(step) ? step.shape.replace(/(?<=[^ /])[/:,].*/s, '') : step.label;
}

/** Of those whose kind comes too seldom, the ones that are missing by all that is known of them. */
function missingSteps(expected: readonly Step[], actual: readonly Step[]): Step[] {
  const byKind = surplusOf(expected, actual, kindOf);
  const byContent = surplusOf(expected, actual, ({ shape, records }) => `${shape} ${records}`);
  return expected.filter((step) => byKind(step) < 0 && byContent(step) < 0);
}

function surplusOf(expected: readonly Step[], actual: readonly Step[], keyOf: (step: Step) => string) {
  const counts = new Map<string, number>();
  for (const step of actual) counts.set(keyOf(step), (counts.get(keyOf(step)) ?? 0) + 1);
  for (const step of expected) counts.set(keyOf(step), (counts.get(keyOf(step)) ?? 0) - 1);
  return (step: Step) => counts.get(keyOf(step)) ?? 0;
}
