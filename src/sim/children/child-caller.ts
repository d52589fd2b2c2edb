import type { Owner } from '../../base/clock.js';
import type { Caller, CallTap } from '../net/call-tap.js';
import type { ProcessHost } from '../processes/process-host.js';
import type { HoldKind, Release } from '../time/holds.js';

interface Child extends Owner {
  readonly name: string;
  readonly isAlive: boolean;
}

/** A child, as the maker of calls. Its timers and what keeps it alive are its own business. */
export class ChildCaller implements Caller {
  readonly name: string;
  readonly tap: CallTap;
  readonly timers = { oneOff: [] };

  constructor(
    private readonly child: Child,
    private readonly host: ProcessHost,
  ) {
    this.name = child.name;
    this.tap = host.tap;
  }

  get presence(): Owner['presence'] {
    return this.child.presence;
  }

  get isAlive(): boolean {
    return this.child.isAlive;
  }

  get turn(): number {
    return this.host.turns();
  }

  get isAtRest(): boolean {
    return !this.hasWorkInHand;
  }

  get isStartingUp(): boolean {
    return !this.host.wasGivenRecords(this.name);
  }

  get hasWorkInHand(): boolean {
    return !this.host.hasCommittedAll(this.name);
  }

  deliver(task: () => void): void {
    if (this.isAlive) task();
  }

  setKeepsAlive(): void {}

  hold(name: string, kind: HoldKind, isActive = () => true): Release {
    return this.host.holds.acquire({ owner: this, name, kind, isActive: () => this.isAlive && isActive() });
  }

  noteOutsideTraffic(repeats = false): void {
    if (this.isAlive) this.host.noteOutsideTraffic(this.name, repeats);
  }
}
