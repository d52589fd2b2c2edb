import type { Step } from '../points/step.js';
import type { Run } from '../run.js';

function alikeIn(undisturbed: Run | undefined, { label, shape }: Step): Step[] {
  return (undisturbed?.points ?? []).flatMap(({ step }) => (step.label === label && step.shape === shape ? step : []));
}

/** The same step in the undisturbed run, which alone has call sites. */
export function twinOf(step: Step, undisturbed: Run | undefined): Step | undefined {
  const alike = alikeIn(undisturbed, step);
  const same = alike.filter(({ records }) => records === step.records);
  const isAsEarly = ({ process, occurrence }: Step) => process === step.process && occurrence === step.occurrence;
  return same.find(isAsEarly) ?? same[0] ?? alike[0];
}
