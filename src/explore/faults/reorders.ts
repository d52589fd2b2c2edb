import { disconnect } from '../../intercept/effects.js';
import { type Interception, processOf } from '../../intercept/operation.js';
import { fetchedIn } from '../points/kafka-facts.js';
import { LATE_MS } from '../points/neighbours.js';
import type { FaultHost } from './fault-host.js';

/** Whatever is under way overtakes it. What a process had yet to get out when it died is lost with it. */
export async function makeLate(host: FaultHost, at: Interception, proceed = () => at.proceed()): Promise<void> {
  const { effects, excuse } = host.control;
  const { owner } = at.operation;
  excuse(LATE_MS);
  await new Promise<void>((resolve) =>
    effects.clock.deadline({ kind: 'timeout', delayMs: LATE_MS, owners: () => [owner] }, resolve),
  );
  effects.act(() => (owner?.presence === 'gone' ? disconnect(at, 'its sender has gone') : proceed()));
}

/** Answers a Fetch as if only its first record, or only its last partition, had arrived. The rest comes a while later. */
export async function splitFetch(host: FaultHost, struck: Interception, keeps: 'first' | 'last'): Promise<void> {
  const fetched = fetchedIn(struck.answer);
  const kept = fetched.at(keeps === 'first' ? 0 : -1);
  for (const one of fetched) {
    const batches = one !== kept ? [] : keeps === 'first' ? one.batches.slice(0, 1) : one.batches;
    Object.assign(one.part, { records: batches.map(({ bytes }) => bytes) });
  }
  const end = host.intercept((at, proceed) => {
    if (processOf(at.operation) !== processOf(struck.operation) || fetchedIn(at.answer).length === 0) return false;
    end();
    makeLate(host, at, proceed).catch(host.control.effects.fail);
    return true;
  });
  struck.proceed();
}
