import type { Address } from '../../base/address.js';
import type { Owner } from '../../base/clock.js';
import type { Arrival } from '../../kafka/cluster/security/listeners.js';
import type { Request, Response } from '../../kafka/protocol/apis.js';

/** A connection's client end, as the broker sees it. */
export interface Peer {
  readonly owner: Owner;
  /** Absent for the harness's own connections. */
  readonly arrival?: Arrival;
  addressOf(brokerId: number): Address;
  /** Who the broker takes the client for. Only the double says so. */
  identified?(principal: string): void;
  /** The broker closed the connection. */
  closed(reason: string): void;
}

/** A connection's broker end. It takes one request at a time, as Kafka does. */
export interface Upstream {
  /** `frame` is the request as it came, where it came as bytes. `done` gets no response for an acks=0 produce. */
  send(request: Request, frame: Buffer | undefined, done: (response: Response | undefined) => void): void;
  /** Hands over bytes that do not decode, for the broker to judge: it answers or it closes the connection. */
  sendUnreadable(bytes: Buffer, done: (frame: Buffer) => void): void;
  close(): void;
}

/** What is behind the listeners: brokers in memory, or real ones. */
export interface Backend {
  readonly brokerIds: readonly number[];
  /** `socket.request.max.bytes`: a larger frame is not read. */
  readonly maxRequestBytes: number;
  /** Set where real brokers answer. */
  readonly isProxied?: boolean;
  /** False while the broker is known to be down. */
  accepts(brokerId: number): boolean;
  /** Calls `listener` whenever `accepts` may have changed. */
  onBrokersChanged(listener: () => void): void;
  connect(brokerId: number, peer: Peer): Upstream;
}
