import type { Clock } from '../../base/clock.js';
import { Errors } from '../protocol/error-codes.js';
import { buildMarker } from '../protocol/records/marker.js';
import { BrokerLifecycle } from './broker-lifecycle.js';
import type { BrokerConfig } from './config/broker-config.js';
import { Loggers } from './config/loggers.js';
import { Telemetry } from './config/telemetry.js';
import type { MetadataDelta } from './controller/metadata.js';
import { MetadataImage, type MetadataView } from './controller/metadata-image.js';
import type { MetadataLog } from './controller/metadata-log.js';
import { ControllerChannel } from './controller-channel.js';
import type { CoordinatorHost, MarkerWrite } from './coordinator-host.js';
import { CoordinatorRoles } from './coordinator-roles.js';
import type { Environment } from './environment.js';
import { GroupCoordinator } from './groups/group-coordinator.js';
import type { Interconnect } from './interconnect.js';
import { Lifetime } from './lifetime.js';
import type { ActiveProducer } from './log/replica-log.js';
import { MetadataFeed } from './metadata-feed.js';
import type { NewTopics } from './new-topics.js';
import type { NodeContext } from './node-context.js';
import { createHost } from './node-host.js';
import { PEER_TIMEOUT_MS } from './peer-call.js';
import type { Release } from './releases/release.js';
import { appendAsCoordinator } from './replication/coordinator-append.js';
import type { Disk } from './replication/disk.js';
import { FetchSessions } from './replication/fetch-sessions.js';
import { ReplicaManager } from './replication/replica-manager.js';
import { SharePartitions } from './share/share-partitions.js';
import { ShareSessions } from './share/share-sessions.js';
import { ShareCoordinator } from './share/state/share-coordinator.js';
import { TransactionCoordinator } from './transactions/transaction-coordinator.js';

/** What every run of one broker is made from. */
export interface NodeParts {
  readonly id: number;
  readonly rack: string | null;
  readonly config: BrokerConfig;
  readonly environment: Environment;
  readonly interconnect: Interconnect<BrokerNode>;
  readonly metadataLog: MetadataLog;
  readonly newTopics: NewTopics;
}

/** One run of a broker, from its start to its shutdown or crash. Its parts know it only by the interfaces they declare. */
export class BrokerNode implements NodeContext<BrokerNode> {
  readonly id: number;
  readonly clusterId: string;
  readonly release: Release;
  readonly config: BrokerConfig;
  readonly interconnect: Interconnect<BrokerNode>;
  readonly newTopics: NewTopics;
  readonly lifetime: Lifetime;
  readonly environment: Environment;
  readonly clock: Clock;
  readonly lifecycle: BrokerLifecycle;
  readonly controller: ControllerChannel;
  readonly replicas: ReplicaManager;
  readonly fetchSessions: FetchSessions;
  readonly host: CoordinatorHost;
  readonly groups: GroupCoordinator;
  readonly transactions: TransactionCoordinator;
  readonly shareCoordinator: ShareCoordinator;
  readonly sharePartitions: SharePartitions = new SharePartitions(this);
  readonly shareSessions: ShareSessions = new ShareSessions(this);
  readonly loggers = new Loggers();
  readonly telemetry = new Telemetry(this);
  private readonly image = new MetadataImage();
  private readonly roles: CoordinatorRoles;
  private started = false;

  constructor({ id, rack, config, environment, interconnect, metadataLog, newTopics }: NodeParts, disk: Disk) {
    this.id = id;
    this.clusterId = metadataLog.format.clusterId;
    this.release = metadataLog.format.release;
    this.config = config;
    this.interconnect = interconnect;
    this.newTopics = newTopics;
    this.lifetime = new Lifetime(environment);
    this.environment = this.lifetime.environment;
    this.clock = this.environment.clock;
    new MetadataFeed(this, metadataLog, (delta) => this.learn(delta));
    this.lifecycle = new BrokerLifecycle(this, disk, rack);
    this.controller = new ControllerChannel(this);
    this.replicas = new ReplicaManager(this, disk);
    this.fetchSessions = new FetchSessions(this.environment, config);
    this.host = createHost(this);
    this.groups = new GroupCoordinator(this.host);
    this.transactions = new TransactionCoordinator(this.host);
    this.shareCoordinator = new ShareCoordinator(this.host);
    this.roles = new CoordinatorRoles(this, [this.groups, this.transactions, this.shareCoordinator]);
  }

  get serving(): boolean {
    return this.started && this.lifetime.alive;
  }

  get metadata(): MetadataView {
    return this.image;
  }

  onShutdown(listener: () => void): () => void {
    return this.lifetime.onEnd(listener);
  }

  /** Appends a marker with acks=all. `done` is never called before this returns. */
  writeMarker(write: MarkerWrite, done: (errorCode: number) => void): void {
    const { topic, partition, transactionVersion, producerId, producerEpoch, committed, coordinatorEpoch } = write;
    const marker = { producerId, producerEpoch, committed, coordinatorEpoch };
    const batch = buildMarker(marker, this.clock.now());
    const append = { topic, partition, batch, transactionVersion, timeoutMs: PEER_TIMEOUT_MS };
    const { errorCode, baseOffset } = appendAsCoordinator(this, append, done);
    if (errorCode === Errors.NONE) this.roles.markerAppended(write, marker, baseOffset);
    else this.clock.defer(() => done(errorCode));
  }

  activeProducers(topic: string, partition: number): ActiveProducer[] | number {
    const replica = this.replicas.find(topic, partition);
    return typeof replica === 'number' ? replica : replica.log.activeProducers();
  }

  private learn(delta: MetadataDelta): void {
    const change = this.image.apply(delta);
    if (change.settings) this.config.setDynamic(this.image.clusterSettings, this.image.brokerSettings(this.id));
    if (this.started) {
      this.replicas.apply(change);
      this.roles.apply(change);
    } else if (this.lifecycle.admitted) this.start();
    else this.lifecycle.heartbeat();
    this.interconnect.anythingChanged.raise();
  }

  /** Until now the metadata may have named an earlier run of this broker as a leader, so none of it was acted on. */
  private start(): void {
    this.started = true;
    const everything = this.image.asChange();
    this.replicas.dropStrayLogs();
    this.replicas.apply(everything);
    this.roles.apply(everything);
    this.interconnect.changed();
    this.lifecycle.finishStarting();
  }
}
