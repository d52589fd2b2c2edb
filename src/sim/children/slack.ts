const GRIDS_MS = [500, 250, 125, 25, 5];
/** No timer is later than this share of the time for which nothing has happened. */
const SHARE_OF_QUIET = 0.05;
/** How far a short timer may be stretched. One that a handler sleeps on many times must not add up to a timeout. */
const STRETCH_MS = { atWork: 25, atRest: 125 };

/**
 * When a child's timer fires. Each waking costs real time, and an idle client has up to a thousand a second. So while
 * nothing happens they are a little late, as timers may be, and fall together.
 */
export function wakeTime(wait: { since: number; dueAt: number }, lastChangeAt: number, hasWork: boolean): number {
  const { since, dueAt } = wait;
  const ownMs = Math.max(2 * (dueAt - since), hasWork ? STRETCH_MS.atWork : STRETCH_MS.atRest);
  const gridMs = GRIDS_MS.find((ms) => ms <= ownMs && ms <= (since - lastChangeAt) * SHARE_OF_QUIET) ?? 1;
  return Math.ceil(dueAt / gridMs) * gridMs;
}
