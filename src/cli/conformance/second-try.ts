import type { Results, SpecResult } from './report.js';
import { UNSTEADY_SPECS } from './unsteady-specs.js';

function reasonForSecondTry({ file, name, outcome }: SpecResult): string | undefined {
  if (outcome !== 'failed') return undefined;
  return UNSTEADY_SPECS.find(({ specs }) => specs[file]?.includes(name))?.reason;
}

function escaped(text: string): string {
  return text.replace(/[^\w >]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Chooses the listed specs that failed. Undefined if there is none. */
export function chooseSecondTry({ specs }: Results): { files: string[]; namePattern: string } | undefined {
  const failed = specs.filter(reasonForSecondTry);
  if (failed.length === 0) return undefined;
  // The pattern is tried on names that may have a space where the report has ` > `.
  const names = failed.map(({ name }) => escaped(name).replaceAll(' > ', ' (> )?'));
  return { files: [...new Set(failed.map(({ file }) => file))], namePattern: `^(${names.join('|')})$` };
}

/** The first results, with what became of those specs in the second. */
export function withSecondTry(first: Results, second: Results): Results {
  // Names may repeat within a file. Both have all specs of one name, in the same order.
  const namesakes = ({ specs }: Results, { file, name }: SpecResult) =>
    specs.filter((spec) => spec.file === file && spec.name === name);
  const specs = first.specs.map((spec) => {
    const whyTriedTwice = reasonForSecondTry(spec);
    const again = whyTriedTwice && namesakes(second, spec)[namesakes(first, spec).indexOf(spec)];
    const wasJudged = again && (again.outcome === 'passed' || again.outcome === 'failed');
    return wasJudged ? { ...again, firstFailure: spec.detail, whyTriedTwice } : spec;
  });
  return { specs, errors: [...first.errors, ...second.errors] };
}
