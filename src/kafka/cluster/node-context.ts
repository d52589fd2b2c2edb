import type { Clock } from '../../base/clock.js';
import type { BrokerConfig } from './config/broker-config.js';
import type { MetadataView } from './controller/metadata-image.js';
import type { ControllerChannel } from './controller-channel.js';
import type { Environment } from './environment.js';
import type { Interconnect, PeerNode } from './interconnect.js';
import type { Lifetime } from './lifetime.js';

/** What every part of a broker may know of the run that it belongs to. `Peer` is what it needs of the other brokers. */
export interface NodeContext<Peer extends PeerNode = PeerNode> {
  readonly id: number;
  readonly config: BrokerConfig;
  readonly lifetime: Lifetime;
  readonly environment: Environment;
  readonly clock: Clock;
  readonly interconnect: Interconnect<Peer>;
  readonly controller: ControllerChannel;
  /** What this broker has heard from the controller, which may be out of date. */
  readonly metadata: MetadataView;
  readonly serving: boolean;
  /** Returns a function that stops listening. */
  onShutdown(listener: () => void): () => void;
}
