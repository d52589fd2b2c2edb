import type { Timer } from '../../../base/clock.js';
import type { Signal } from '../signal.js';
import type { ControllerCore } from './controller-core.js';
import type { Elections } from './elections.js';
import { type BrokerRegistration, type MetadataRecord, NO_LEADER, type PartitionState, without } from './metadata.js';
import type { PartitionGoal } from './partition-change.js';
import { Refusal } from './refusal.js';

/** What the controller can tell of the brokers from its end of the network. */
export interface BrokerLinks {
  readonly linksChanged: Signal;
  epochHeardFrom(id: number): number | undefined;
}

/** Which brokers are part of the cluster. A session has a timer only while its broker is silent. */
export class Membership {
  private readonly silences = new Map<number, Timer>();

  constructor(
    private readonly controller: ControllerCore & { readonly elections: Elections },
    private readonly links: BrokerLinks,
  ) {
    controller.lifetime.onEnd(links.linksChanged.listen(() => this.listenForHeartbeats()));
  }

  /** Gives the new broker epoch, or `undefined` while the session of the broker's last run has yet to expire. */
  register(id: number, rack: string | null, cleanShutdownEpoch: number | undefined): number | undefined {
    const { image } = this.controller;
    if (image.isActive(id)) return undefined;
    const epoch = image.offset + 1;
    const shutDownCleanly = cleanShutdownEpoch === image.broker(id)?.epoch;
    const records = shutDownCleanly
      ? []
      : this.replan(
          ({ isr, elr }) => isr.includes(id) || elr.includes(id),
          ({ isr }) => ({ isr: without(isr, [id]), crashed: id, canLead: this.activeBut(id) }),
        );
    this.endSilence(id);
    this.commit({ id, rack, epoch, fenced: true, inControlledShutdown: false }, records);
    return epoch;
  }

  unfence(id: number): void {
    const { image, environment } = this.controller;
    const registration = image.broker(id);
    if (!registration?.fenced) return;
    environment.emit({ type: 'membership', broker: id, change: 'unfenced' });
    const records = this.replan(
      ({ leader }) => leader === NO_LEADER,
      () => ({ canLead: (other) => other === id || image.isActive(other) }),
    );
    this.commit({ ...registration, fenced: false }, records);
  }

  beginShutdown(id: number): void {
    const registration = this.controller.image.liveBroker(id);
    if (registration) this.commit({ ...registration, inControlledShutdown: true }, this.withdraw(id));
  }

  fence(id: number): void {
    const registration = this.controller.image.liveBroker(id);
    this.endSilence(id);
    if (!registration) return;
    this.controller.environment.emit({ type: 'membership', broker: id, change: 'fenced' });
    this.commit({ ...registration, fenced: true }, this.withdraw(id));
  }

  /** A broker that still runs stays out until it is restarted. Its replicas stay assigned to it. */
  unregister(id: number): Refusal | undefined {
    const { image, environment } = this.controller;
    if (!image.broker(id)) return new Refusal('BROKER_ID_NOT_REGISTERED', `No broker ${id} is registered.`);
    this.endSilence(id);
    if (image.liveBroker(id)) environment.emit({ type: 'membership', broker: id, change: 'fenced' });
    this.controller.commit([...this.withdraw(id), { type: 'broker-removal', brokerId: id }]);
    return undefined;
  }

  private listenForHeartbeats(): void {
    const { image, clock, config, startedAt } = this.controller;
    for (const { id, epoch, fenced } of image.brokers()) {
      const heard = this.links.epochHeardFrom(id) === epoch;
      if (heard) this.endSilence(id);
      else if (!fenced && !this.silences.has(id)) {
        const sinceLastHeartbeatMs =
          (clock.now() - startedAt) % Math.max(1, config.get('broker.heartbeat.interval.ms'));
        const remainingMs = config.get('broker.session.timeout.ms') - sinceLastHeartbeatMs;
        this.silences.set(
          id,
          clock.after(remainingMs, () => this.fence(id)),
        );
      }
    }
  }

  private endSilence(id: number): void {
    this.silences.get(id)?.cancel();
    this.silences.delete(id);
  }

  private withdraw(id: number): MetadataRecord[] {
    return this.replan(
      ({ isr }) => isr.includes(id),
      ({ isr }) => ({ isr: without(isr, [id]), canLead: this.activeBut(id) }),
    );
  }

  private activeBut(id: number): (other: number) => boolean {
    return (other) => other !== id && this.controller.image.isActive(other);
  }

  private replan(
    concerns: (state: PartitionState) => boolean,
    goalFor: (state: PartitionState) => PartitionGoal,
  ): MetadataRecord[] {
    const { controller } = this;
    return controller.image
      .partitions()
      .filter(({ state }) => concerns(state))
      .flatMap((partition) =>
        controller.plan(partition, {
          election: controller.elections.policyFor(partition.topic),
          ...goalFor(partition.state),
        }),
      );
  }

  private commit(registration: BrokerRegistration, records: readonly MetadataRecord[]): void {
    this.controller.commit([{ type: 'broker', registration }, ...records]);
  }
}
