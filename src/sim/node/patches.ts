import { patchAddons } from './addons.js';
import { patchChildren } from './children.js';
import { contextSwitches, outsideProcesses } from './current-process.js';
import { patchDates } from './date-globals.js';
import { hostRealm, oncePer, oncePerThread } from './host-realm.js';
import { syncNamedExports } from './named-exports.js';
import { patchNet } from './net-patches.js';
import { patchOutput } from './output-globals.js';
import type { PatchSet } from './patch-set.js';
import { patchProcess } from './process-globals.js';
import { patchRandomness } from './random-globals.js';
import { activity, trackResources } from './resource-hook.js';
import { SplitProperty } from './split-property.js';
import { patchTimers } from './time-globals.js';

const tracking = oncePerThread('tracking', (): { activity?: typeof activity } => ({}));

/**
 * A count that changes whenever a promise is made or resolved, or any callback is queued. While it stays the same, a turn
 * of the event loop would find nothing to do. `undefined` while nothing is counting.
 */
export function asyncActivity(): { readonly count: number } | undefined {
  return tracking.activity;
}

/** Those of one realm. Jest has one for each test file. */
class Patches {
  private readonly sets: PatchSet[] = [
    ...[...new Set([hostRealm.process, process])].map(patchProcess),
    patchTimers(),
    patchDates(),
    patchRandomness(),
    patchOutput(),
    patchChildren(),
  ];
  private readonly watched = this.sets.flatMap((set) => set.watched ?? []);
  private readonly watchedWithOthers = this.sets.flatMap((set) => set.watchedWithOthers ?? []);
  private readonly splits = [
    ...this.watched,
    ...this.watchedWithOthers,
    ...this.sets.flatMap((set) => set.accessors ?? []),
  ];
  private readonly areUntouched = SplitProperty.areUntouched(this.watched);
  private users = 0;
  private unpatchAddons: (() => void) | undefined;

  installStandIns(): void {
    const installed = this.sets.flatMap((set) => set.standIns).filter((standIn) => standIn.install());
    if (installed.length > 0) syncNamedExports();
  }

  acquire(): void {
    if (this.users++ > 0) return;
    this.installStandIns();
    if (!tracking.activity) {
      tracking.activity = activity;
      trackResources();
      patchNet();
    }
    for (const split of this.splits) split.acquire();
    contextSwitches.observers.add(this.review);
    this.unpatchAddons = patchAddons();
  }

  release(): void {
    if (--this.users > 0) return;
    this.unpatchAddons?.();
    contextSwitches.observers.delete(this.review);
    for (const split of this.splits) split.release();
  }

  private readonly review = (author: object | undefined): void => {
    if (this.areUntouched()) return;
    for (const split of this.watched) split.review(author);
    for (const split of this.watchedWithOthers) split.review(author);
  };
}

const patches = () => oncePer(globalThis, 'patches', () => new Patches());

/** Makes Node tell simulated processes apart. What the test could notice goes once every caller has called the result. */
export function installPatches(): () => void {
  outsideProcesses(() => patches().acquire());
  return () => outsideProcesses(() => patches().release());
}

/** A deployed service may import this package for `crashPoint`, and is to be left alone. */
function isDeployed({ NODE_ENV, VITEST, JEST_WORKER_ID, NODE_TEST_CONTEXT }: NodeJS.ProcessEnv): boolean {
  return NODE_ENV === 'production' && !VITEST && !JEST_WORKER_ID && !NODE_TEST_CONTEXT;
}

// Modules capture `exit`, `env` and `randomUUID` as they load, which is mostly long before the first run.
outsideProcesses(() => isDeployed(process.env) || oncePer(globalThis, 'loaded', () => patches().installStandIns()));
