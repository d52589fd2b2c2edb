import { InvalidOptionError } from '../../base/errors.js';
import type { Blueprint } from './blueprint.js';
import { BrokerMachine } from './broker-machine.js';
import type { BrokerNode } from './broker-node.js';
import { BrokerConfig } from './config/broker-config.js';
import { checkSettingsAgree } from './config/check-settings.js';
import { smallClusterSettings } from './config/small-cluster.js';
import { Controller } from './controller/controller.js';
import type { MetadataView } from './controller/metadata-image.js';
import { MetadataLog } from './controller/metadata-log.js';
import type { Environment } from './environment.js';
import { Interconnect } from './interconnect.js';
import { NewTopics } from './new-topics.js';
import { DEFAULT_VERSION, RELEASES } from './releases/releases.js';
import type { LogView } from './replication/disk.js';
import { checkReplicaSelector } from './replication/replica-selector.js';

/** Brokers and controllers share one space of ids. */
const FIRST_CONTROLLER_ID = 1000;

/** A dedicated controller and its brokers. They serve once the clock's deferred tasks have run. */
export class Cluster {
  readonly id: string;
  private readonly interconnect: Interconnect<BrokerNode>;
  readonly metadataLog: MetadataLog;
  private readonly newTopics: NewTopics;
  private readonly machines = new Map<number, BrokerMachine>();
  private readonly staticSettings: Readonly<Record<string, string>>;

  constructor(
    readonly blueprint: Blueprint,
    private readonly environment: Environment,
  ) {
    checkSettingsAgree(blueprint.config);
    checkReplicaSelector(blueprint.config);
    const { brokerIds, racks } = blueprint;
    const random = environment.random.fork('metadata');
    this.id = random.kafkaUuid();
    const release = RELEASES[blueprint.version ?? DEFAULT_VERSION];
    this.staticSettings = { ...smallClusterSettings(brokerIds.length), ...release.settings, ...blueprint.config };
    const featureLevels = { ...release.featureLevels, ...blueprint.features };
    const controllerId = Math.max(FIRST_CONTROLLER_ID, ...brokerIds.map((id) => id + 1));
    this.metadataLog = new MetadataLog({ clusterId: this.id, controllerId, release, featureLevels }, random);
    const interconnect = new Interconnect<BrokerNode>(environment.clock);
    this.interconnect = interconnect;
    this.newTopics = new NewTopics(environment.clock);
    const shared = { environment, interconnect, metadataLog: this.metadataLog, newTopics: this.newTopics };
    this.startController();
    for (const id of brokerIds) {
      const rack = racks.get(id) ?? null;
      const identity = {
        'node.id': String(id),
        'broker.id': String(id),
        ...(rack !== null && { 'broker.rack': rack }),
      };
      const config = new BrokerConfig({ ...this.staticSettings, ...identity });
      const machine = new BrokerMachine({ id, rack, config, ...shared });
      this.machines.set(id, machine);
      machine.start(() => {});
    }
  }

  /** The broker's current run, once it serves. */
  broker(id: number): BrokerNode | undefined {
    const node = this.interconnect.node(id);
    return node?.serving ? node : undefined;
  }

  /** Calls `listener` after a broker may have begun or ceased to serve. */
  onBrokersChanged(listener: () => void): void {
    this.interconnect.linksChanged.listen(listener);
  }

  machine(id: number): BrokerMachine {
    const machine = this.machines.get(id);
    if (machine) return machine;
    throw new InvalidOptionError('broker', `must be one of ${this.blueprint.brokerIds.join(', ')}, not ${id}.`);
  }

  startController(): void {
    if (this.interconnect.controller) return;
    const config = new BrokerConfig(this.staticSettings);
    this.interconnect.setController(new Controller(this.metadataLog, config, this.interconnect, this.environment));
  }

  stopController(): void {
    this.interconnect.controller?.stop();
    this.interconnect.setController(undefined);
  }

  /** Ends every node at once, and with them every timer. */
  stop(): void {
    this.stopController();
    this.newTopics.showAll();
    for (const machine of this.machines.values()) machine.crash({ loseUnflushed: false });
  }

  /** What the controller has decided, whether or not it is running or any broker has heard. */
  get metadata(): MetadataView {
    return this.metadataLog.image;
  }

  /** A partition's logs by broker id, also on brokers that are down. A replica that was never used has none. */
  replicaLogs(topic: string, partition: number): Map<number, LogView> {
    const topicId = this.metadata.topic(topic)?.id;
    const logs = new Map<number, LogView>();
    for (const [id, { disk }] of this.machines) {
      const log = topicId === undefined ? undefined : disk.find(topicId, partition);
      if (log) logs.set(id, log);
    }
    return logs;
  }
}
