import { realNextTick } from '../time/real-time.js';
import { callerOf } from './caller.js';
import { hostRealm } from './host-realm.js';
import { SplitProperty } from './split-property.js';

/** Node's own streams call `process.nextTick`, so under a fake one no socket would open or close. */
export function splitNextTick(owner: NodeJS.Process): SplitProperty {
  return SplitProperty.for(owner, 'nextTick', {
    inside: () => realNextTick,
    outside: (value, getter) => (value === realNextTick || callerOf(getter).startsWith('node:') ? realNextTick : value),
  });
}

/** Keeps sockets working under fake timers, until what it returns is called. */
export function protectNextTick(): () => void {
  let split: SplitProperty | undefined = splitNextTick(hostRealm.process);
  split.acquire();
  return () => {
    split?.release();
    split = undefined;
  };
}
