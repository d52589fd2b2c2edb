import { type Duration, formatDuration, toMilliseconds } from '../../base/duration.js';
import { afterRealTime } from '../../sim/time/real-time.js';
import { armFault, FAULT_FIELDS, type WatchedRule } from './arm-fault.js';
import { HttpError } from './http-error.js';
import type { Call, Route } from './router.js';
import type { ServedCluster } from './served-cluster.js';

interface KeptFault {
  readonly id: number;
  readonly definition: Call['fields'];
  readonly rule: WatchedRule;
}

export function faultRoutes(cluster: ServedCluster): Route[] {
  const faults = new Map<string, KeptFault>();
  const waiters = new Set<() => void>();
  const wakeWaiters = () => {
    for (const wake of waiters) wake();
  };
  let lastId = 0;
  cluster.status.history.onRecord(({ type }) => type === 'fault' && wakeWaiters());

  function find(id: string): KeptFault {
    const fault = faults.get(id);
    if (fault) return fault;
    throw new HttpError('not-found', `There is no fault ${id}. GET /v1/faults lists them.`);
  }

  function add({ fields }: Call) {
    const fault = { rule: armFault(cluster, fields), id: ++lastId, definition: fields };
    faults.set(String(fault.id), fault);
    return { status: 201, json: describe(fault) };
  }

  /** Gives its last state, so that a test can still fail on a fault that never fired. */
  function remove(fault: KeptFault) {
    const last = { ...describe(fault), armed: false };
    fault.rule.remove();
    faults.delete(String(fault.id));
    wakeWaiters();
    return last;
  }

  /** Waits in real time, as the clients do. A rule's own `reached` would move a manual clock. */
  async function reached({ id, fields: { timeout = '30s' }, signal }: Call) {
    const { rule } = find(id);
    const timeoutMs = toMilliseconds(timeout as Duration, 'timeout');
    await new Promise<void>((resolve) => {
      const end = () => {
        timer.cancel();
        waiters.delete(look);
        resolve();
      };
      const look = () => (rule.hits > 0 || !faults.has(id)) && end();
      const timer = afterRealTime(timeoutMs, end);
      signal.addEventListener('abort', end);
      waiters.add(look);
      look();
    });
    const fault = find(id);
    if (rule.hits > 0) return { json: describe(fault) };
    throw new HttpError('timeout', `Gave up after ${formatDuration(timeoutMs)}. ${rule.complaint()}`);
  }

  async function release({ id, fields }: Call) {
    const fault = find(id);
    await fault.rule.release(fields);
    return { json: describe(fault) };
  }

  const all = () => [...faults.values()];
  return [
    { method: 'POST', path: '/v1/faults', fields: FAULT_FIELDS, handle: add },
    { method: 'GET', path: '/v1/faults', handle: () => ({ json: { faults: all().map(describe) } }) },
    { method: 'DELETE', path: '/v1/faults', handle: () => ({ json: { faults: all().map(remove) } }) },
    { method: 'GET', path: '/v1/faults/:id', handle: ({ id }) => ({ json: describe(find(id)) }) },
    { method: 'DELETE', path: '/v1/faults/:id', handle: ({ id }) => ({ json: remove(find(id)) }) },
    { method: 'POST', path: '/v1/faults/:id/reached', fields: ['timeout'], handle: reached },
    { method: 'POST', path: '/v1/faults/:id/release', fields: ['fail'], handle: release },
  ];
}

function describe({ id, definition, rule }: KeptFault) {
  return { id, ...definition, hits: rule.hits, armed: rule.isArmed, problem: rule.complaint() ?? null };
}
