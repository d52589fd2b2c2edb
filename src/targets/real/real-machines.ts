import { KafkaDoubleError, UnsupportedOnTargetError } from '../../base/errors.js';
import type { MetadataLogRecord } from '../../kafka/protocol/metadata-records.js';
import type { Machines } from '../machines.js';
import type { Links } from './links/links.js';
import type { Member } from './member.js';
import { fetchMetadataLog } from './metadata-log.js';
import type { RealCluster } from './real-cluster.js';

export class RealMachines implements Machines {
  constructor(
    private readonly kind: RealCluster['kind'],
    private readonly controller: Member,
    private readonly brokers: ReadonlyMap<number, Member>,
    private readonly links: Links,
  ) {}

  async stopBroker(id: number): Promise<void> {
    await this.#broker(id).stop();
  }

  async crashBroker(id: number, { loseUnflushed }: { loseUnflushed: boolean }): Promise<void> {
    if (loseUnflushed) {
      const reason = "what a killed process wrote survives in the operating system's page cache";
      throw new UnsupportedOnTargetError('Losing unflushed records', this.kind, reason);
    }
    const broker = this.#broker(id);
    await broker.crash();
    this.links.nodeCrashed(broker.plan.id);
  }

  async startBroker(id: number): Promise<void> {
    const broker = this.#broker(id);
    await broker.start();
    await broker.serving([id]);
  }

  async isolateBroker(id: number): Promise<void> {
    this.links.isolate(this.#broker(id).plan.id);
  }

  async stallReplication(id: number): Promise<void> {
    this.links.stallReplication(this.#broker(id).plan.id);
  }

  async healBroker(id: number): Promise<void> {
    this.links.heal(this.#broker(id).plan.id);
  }

  async stopController(): Promise<void> {
    await this.controller.stop();
  }

  async startController(): Promise<void> {
    await this.controller.start();
    await this.controller.serving([]);
  }

  readMetadataLog(): Promise<MetadataLogRecord[]> {
    return fetchMetadataLog(this.controller.address);
  }

  #broker(id: number): Member {
    const broker = this.brokers.get(id);
    if (broker !== undefined) return broker;
    throw new KafkaDoubleError(`There is no broker ${id}. The cluster has ${[...this.brokers.keys()].join(', ')}.`);
  }
}
