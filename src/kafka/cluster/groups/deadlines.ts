import type { DeadlineKind, Timer } from '../../../base/clock.js';
import type { Caller, Environment } from '../environment.js';
import { attempt } from './group-error.js';

export interface Deadline {
  readonly kind: DeadlineKind;
  readonly delayMs: number;
  /** The ids of the members that it runs against. */
  awaited(): Iterable<string>;
}

/** The deadlines of one shard's groups, by name, and the clients that they run against. */
export class Deadlines {
  private readonly byGroup = new Map<string, Map<string, Timer>>();
  private latest: { groupId: string; memberId: string; key: string } | undefined;

  constructor(private readonly environment: Pick<Environment, 'clock' | 'owners'>) {}

  /** Notes who speaks for a member now. */
  heardFrom(groupId: string, memberId: string, { owner }: Caller): void {
    this.environment.owners.set(this.ownerKey(groupId, memberId), owner);
  }

  forgetMember(groupId: string, memberId: string): void {
    this.environment.owners.delete(this.ownerKey(groupId, memberId));
  }

  /** Replaces the deadline of that name. A refusal from `fire` has nobody to go to, and is dropped. */
  set(groupId: string, name: string, { kind, delayMs, awaited }: Deadline, fire: () => void): void {
    const { clock, owners } = this.environment;
    const timers = this.byGroup.get(groupId) ?? new Map<string, Timer>();
    this.byGroup.set(groupId, timers);
    timers.get(name)?.cancel();
    const awaitedOwners = () => {
      const found = [];
      for (const memberId of awaited()) found.push(owners.get(this.ownerKey(groupId, memberId)));
      return found;
    };
    const timer = clock.deadline({ kind, delayMs, owners: awaitedOwners }, () => {
      timers.delete(name);
      attempt(fire);
    });
    timers.set(name, timer);
  }

  has(groupId: string, name: string): boolean {
    return this.byGroup.get(groupId)?.has(name) ?? false;
  }

  cancel(groupId: string, name: string): void {
    const timers = this.byGroup.get(groupId);
    timers?.get(name)?.cancel();
    timers?.delete(name);
  }

  cancelGroup(groupId: string): void {
    for (const timer of this.byGroup.get(groupId)?.values() ?? []) timer.cancel();
    this.byGroup.delete(groupId);
  }

  /** One member is asked about many times in a row, and a newly joined string is slow to look up. */
  private ownerKey(groupId: string, memberId: string): string {
    if (this.latest?.memberId !== memberId || this.latest.groupId !== groupId) {
      this.latest = { groupId, memberId, key: `group\0${groupId}\0${memberId}` };
    }
    return this.latest.key;
  }
}
