import { patchAddons } from './addons.js';
import { stopTrackingProcesses } from './current-process.js';
import { patchNet } from './net-patches.js';
import { splitProcessGlobals } from './process-globals.js';
import { activity, trackResources } from './resource-hook.js';
import { splitTimeGlobals } from './time-globals.js';

/**
 * A count that changes whenever a promise is made or resolved, or any callback is queued. While it stays the same, a turn
 * of the event loop would find nothing to do. `undefined` while nothing is counting.
 */
export function asyncActivity(): { readonly count: number } | undefined {
  return shared[STATE]?.activity;
}

function patchEverything(): () => void {
  const undoings = [trackResources(), ...splitTimeGlobals(), ...splitProcessGlobals(), ...patchNet(), patchAddons()];
  return () => {
    for (const undo of undoings) undo();
    stopTrackingProcesses();
  };
}

// Shared by every copy of this module, as the process that code runs in is.
const STATE = Symbol.for('kafka-double.patches');
const shared = globalThis as { [STATE]?: { users: number; undo(): void; activity: typeof activity } };

/** Makes Node tell simulated processes apart, until every caller has called what it returns. */
export function installPatches(): () => void {
  shared[STATE] ??= { users: 0, undo: patchEverything(), activity };
  const state = shared[STATE];
  state.users++;
  return () => {
    if (--state.users > 0) return;
    delete shared[STATE];
    state.undo();
  };
}
