import { KafkaDoubleError } from '../../../base/errors.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { unlessTimeout } from '../errors.js';
import { CatchUp } from './catch-up.js';
import { awaitExpiries, REAL_EXPIRY_MARGIN_MS } from './expiries.js';
import { LastRecords } from './last-records.js';
import { PendingCalls, PendingTimers } from './pending-work.js';

const PLANNED_FAULT_MS = 5000;
/** Apps that never rest have caught up, and had their quiet period, this often by the time that they are judged. */
const MOST_ROUNDS = 10;

/** More than a supervisor restarts a process. */
const MOST_DISTURBED_ROUNDS = 25;

export interface Expectations {
  /** The claim is that something did not happen. */
  readonly claimsAbsence: boolean;
  /** The claim is about how far a consumer has come, so it may well be that it is stuck. */
  readonly allowsBacklog: boolean;
  /** Those that the claim is about, which are no input of an app's. */
  readonly topics: readonly string[];
  /** Whether the quiet period starts again with each write. */
  readonly untilQuiet: boolean;
}

/** `kafka.settle()`. */
export function settle(context: Context, options: WaitOptions): Promise<void> {
  const { runtime } = context;
  const calls = new PendingCalls(runtime, options);
  return inRounds(context, options, async () => {
    await runtime.waits.untilQuiet(options);
    return !runtime.isHolding() && (await calls.run());
  });
}

/** Before a verdict: waits until the apps are back, have caught up and have nothing pending. Rejects where they cannot. */
export async function awaitQuiescence(context: Context, options: WaitOptions, expected: Expectations): Promise<void> {
  const { runtime } = context;
  const timers = new PendingTimers(runtime, options);
  const calls = new PendingCalls(runtime, options);
  const catchUp = new CatchUp(context, options);
  const lastRecords = new LastRecords(context, options, expected.claimsAbsence);
  const isObstructed = () => runtime.isHolding() || context.obstacles.isClusterImpaired;
  const needsWork = expected.claimsAbsence && !expected.allowsBacklog;
  if (needsWork && !isObstructed()) await catchUp.awaitFirstWork();
  let maySettle = expected.untilQuiet;
  await inRounds(context, options, async () => {
    if (!maySettle) await runtime.waits.runOn(options);
    // An app that writes for ever, as a heartbeat does, has had all of `timeout` to show what it would do.
    else maySettle = await runtime.waits.untilQuiet(options).then(() => true, unlessTimeout);
    if (runtime.isHolding()) return false;
    const change = runtime.lastChange();
    await timers.run();
    const hasChanged = runtime.lastChange() !== change;
    const hadCalls = await calls.run();
    const wasBehind = !expected.allowsBacklog && ((await catchUp.run()) || (await lastRecords.run()));
    return wasBehind || hadCalls || hasChanged;
  });
  if (needsWork && !isObstructed()) await catchUp.refuseIfNoneGotStarted(expected.topics);
}

/** `round` tells whether it found work under way. That work, or a crash meanwhile, has yet to show its effects. */
async function inRounds(context: Context, options: WaitOptions, round: () => Promise<boolean>): Promise<void> {
  const { admin, runtime } = context;
  const { disturbances, waits } = runtime;
  // On real Kafka the quiet period is too short to be sure of reaching a planned fault.
  if (!admin.onDouble) await admin.within(PLANNED_FAULT_MS, 'a planned fault', async () => disturbances.planned === 0);
  for (let [busy, disturbed] = [0, 0]; busy < MOST_ROUNDS; ) {
    if (disturbances.ongoing > 0) {
      const check = () => disturbances.ongoing === 0;
      const { realTimeout = REAL_EXPIRY_MARGIN_MS } = options;
      await waits.until({ description: 'a fault to end', check, readsClusterOnly: true }, { realTimeout });
    }
    const { count } = disturbances;
    await awaitExpiries(context, options);
    const wasBusy = await round();
    if (disturbances.count === count && !wasBusy) return;
    if (disturbances.count === count) busy++;
    else if (++disturbed > MOST_DISTURBED_ROUNDS) {
      throw new KafkaDoubleError(`Something keeps crashing, so the run has no end.\n\n${runtime.describeActivity()}`);
    }
  }
}
