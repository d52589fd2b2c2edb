import { KafkaDoubleError } from '../../../base/errors.js';
import type { MachineEvent } from '../../../base/events/events.js';
import type { Machines } from '../../../targets/machines.js';
import type { Admin } from '../admin.js';
import { checkChoice, checkKeys, invalid } from '../arguments.js';
import type * as Public from '../types.js';
import { operate } from './operate.js';

export class Broker implements Public.Broker {
  readonly address: string;
  readonly #admin: Admin;
  readonly #machines: Machines;
  #isStalled = false;

  constructor(
    admin: Admin,
    readonly id: number,
  ) {
    this.address = admin.runtime.addressOf(id);
    this.#admin = admin;
    this.#machines = admin.runtime.target.machines;
  }

  async stop(...extra: unknown[]): Promise<void> {
    refuseArguments('stop', extra);
    this.#requireRunning('stop');
    await this.#operate('stopped', () => this.#machines.stopBroker(this.id));
  }

  async crash(options: { loseUnflushed?: boolean } = {}): Promise<void> {
    checkKeys('options', options, ['loseUnflushed']);
    const { loseUnflushed = false } = options;
    checkChoice('loseUnflushed', loseUnflushed, [true, false]);
    this.#requireRunning('crash');
    await this.#operate('crashed', () => this.#machines.crashBroker(this.id, { loseUnflushed }));
  }

  async restart(): Promise<void> {
    const { runtime, isolated } = this.#admin;
    // An external cluster has its own reason to refuse.
    if (this.#admin.isRunning(this.id) && runtime.target.kind !== 'external') {
      throw new KafkaDoubleError(`Broker ${this.id} is running. Call stop() or crash() before restart().`);
    }
    if (isolated.has(this.id)) {
      throw new KafkaDoubleError(
        `Broker ${this.id} cannot start while it is cut off from the controller. Call heal().`,
      );
    }
    if (this.#admin.isControllerStopped) {
      throw new KafkaDoubleError(`Broker ${this.id} cannot start while the controller is down. Restart that first.`);
    }
    await this.#operate('restarted', () => this.#machines.startBroker(this.id));
  }

  async isolate(from?: 'clients' | 'brokers'): Promise<void> {
    if (from !== undefined) checkChoice('from', from, ['clients', 'brokers']);
    const { runtime, isolated } = this.#admin;
    await this.#operate('isolated', async () => {
      if (from !== 'clients') {
        await this.#machines.isolateBroker(this.id);
        isolated.add(this.id);
      }
      if (from !== 'brokers') runtime.setClientIsolation(this.id, true);
    });
  }

  async stallReplication(...extra: unknown[]): Promise<void> {
    refuseArguments('stallReplication', extra);
    await this.#operate('stalled', () => this.#machines.stallReplication(this.id));
    this.#isStalled = true;
  }

  async heal(...extra: unknown[]): Promise<void> {
    refuseArguments('heal', extra);
    const { runtime, isolated } = this.#admin;
    await this.#operate('healed', async () => {
      // Isolation from clients is the one thing that an external cluster allows.
      if (this.#isStalled || isolated.has(this.id)) await this.#machines.healBroker(this.id);
      this.#isStalled = false;
      isolated.delete(this.id);
      runtime.setClientIsolation(this.id, false);
    });
  }

  #requireRunning(verb: string): void {
    if (this.#admin.isRunning(this.id)) return;
    throw new KafkaDoubleError(`Broker ${this.id} is already down, so it cannot ${verb}. Call restart() first.`);
  }

  #operate(change: MachineEvent['change'], deed: () => Promise<void>): Promise<void> {
    return operate(this.#admin, { machine: this.id, change }, deed);
  }
}

/** An argument that did nothing, as in `stop({ loseUnflushed: true })`, would let a test pass without its fault. */
function refuseArguments(method: string, given: readonly unknown[]): void {
  if (given.length > 0) throw invalid(method, 'no argument', given[0]);
}
