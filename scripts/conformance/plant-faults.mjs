// Plants each fault in the broker as it is loaded, one at a time, and fails unless a spec catches it.
// Arguments choose faults by a part of their names. No file is changed.
import { resolve } from 'node:path';
import { FAULTS, pathOf, plant, specFileOf } from './faults.mjs';
import { specsOnDouble } from './specs-on-double.mjs';

/** A fault that only makes the code throw one of these shows nothing about the specs. */
const CRASHES = ['TypeError', 'ReferenceError', 'SyntaxError'];

const words = process.argv.slice(2);
const unknown = words.find((word) => !FAULTS.some(({ name }) => name.includes(word)));
if (unknown !== undefined) {
  console.error(
    `No fault has "${unknown}" in its name. They are:\n${FAULTS.map(({ name }) => `  ${name}`).join('\n')}`,
  );
  process.exit(2);
}
const chosen = FAULTS.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
for (const fault of chosen) plant(fault);

let current;
/** What each file was last loaded with, if anything. */
const planted = new Map();
const planter = {
  name: 'plant-fault',
  enforce: 'pre',
  configureVitest({ experimental_defineCacheKeyGenerator: defineCacheKey }) {
    // The cache on disk knows a file only by its source, so it must never hold one with a fault.
    defineCacheKey(({ id }) => (FAULTS.some((fault) => pathOf(fault) === resolve(id)) ? false : undefined));
  },
  transform(source, id) {
    planted.delete(id);
    if (!current || resolve(id) !== pathOf(current)) return undefined;
    planted.set(id, current);
    return { code: plant(current, source), map: null };
  },
};

let firstFailure;
/** Vitest's own `bail` may end a worker before it has told which test failed. */
const stopper = {
  onTestCaseResult(test) {
    const { state, errors } = test.result();
    if (!current || firstFailure || state !== 'failed' || CRASHES.includes(errors[0].name)) return;
    firstFailure = test;
    void vitest.cancelCurrentRun('test-failure');
  },
};

const { vitest, run } = await specsOnDouble({ plugins: [planter], reporters: [stopper] });
const failuresIn = (modules) => modules.flatMap((module) => [...(module?.children.allTests('failed') ?? [])]);

async function specThatCatches(fault) {
  if (current) vitest.invalidateFile(pathOf(current));
  [current, firstFailure] = [fault, undefined];
  vitest.invalidateFile(pathOf(fault));
  const [module] = await run([specFileOf(fault)]);
  if (!firstFailure && module?.state() !== 'passed') {
    const error = failuresIn([module])[0]?.result().errors[0] ?? module?.errors()[0];
    throw new Error(`With "${fault.name}", ${specFileOf(fault)} gave no verdict: ${error?.message ?? module?.state()}`);
  }
  if (planted.size !== 1 || ![...planted.values()].includes(fault)) {
    throw new Error(`"${fault.name}" was not the one fault in the broker that ${specFileOf(fault)} loaded.`);
  }
  return firstFailure;
}

try {
  // A spec that fails anyway would seem to catch anything.
  const control = await run([...new Set(chosen.map(specFileOf))]);
  const broken = control.find((module) => module?.state() === 'failed');
  if (broken)
    throw new Error(`${broken.relativeModuleId} fails without a fault. ${failuresIn([broken])[0]?.fullName ?? ''}`);

  let caught = 0;
  for (const fault of chosen) {
    const failure = await specThatCatches(fault);
    console.log(`${failure ? 'caught  ' : 'SURVIVED'}  ${fault.name}`);
    console.log(`          ${specFileOf(fault)}${failure ? ` > ${failure.fullName}` : ''}`);
    if (!failure) continue;
    console.log(`          ${failure.result().errors[0].message.split('\n')[0]}`);
    caught += 1;
  }
  console.log(`\n${caught} of ${chosen.length} faults were caught.`);
  process.exitCode = caught === chosen.length ? 0 : 1;
} finally {
  await vitest.close();
}
