const GRIDS_MS = [2000, 1000, 500, 250, 125, 25, 5];
/** No timer is later than this share of the time for which nothing has happened. */
const SHARE_OF_QUIET = 0.05;
/** Any timer may be late by twice its length, up to this. */
const LONGEST_OWN_MS = 500;
/** How far a short timer may be stretched. One that a handler sleeps on many times must not add up to a timeout. */
const STRETCH_MS = { atWork: 25, atRest: 125 };
/** With no record in hand it may be stretched further, by this share. A loop that counts its polls has mostly ended by then. */
const STRETCH_OF_QUIET = 1 / 120;

/**
 * When a child's timer fires. Each waking costs real time, and an idle client has up to a thousand a second. So while
 * nothing happens they are a little late, as timers may be, and fall together.
 */
export function wakeTime(wait: { since: number; dueAt: number }, lastChangeAt: number, hasWork: boolean): number {
  const { since, dueAt } = wait;
  const quietMs = since - lastChangeAt;
  const stretchMs = hasWork ? STRETCH_MS.atWork : Math.max(STRETCH_MS.atRest, quietMs * STRETCH_OF_QUIET);
  const mostMs = Math.min(Math.max(Math.min(2 * (dueAt - since), LONGEST_OWN_MS), stretchMs), quietMs * SHARE_OF_QUIET);
  const gridMs = GRIDS_MS.find((ms) => ms <= mostMs) ?? 1;
  return Math.ceil(dueAt / gridMs) * gridMs;
}
