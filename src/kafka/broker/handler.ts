import type { Address } from '../../base/address.js';
import type { BrokerNode } from '../cluster/broker-node.js';
import type { Caller } from '../cluster/environment.js';
import type { ApiName, RequestBody, ResponseDraft } from '../protocol/apis.js';

/** What handlers may keep about a connection. It is the same object for all of its requests. */
export interface ConnectionState {
  /** What the client called itself in ApiVersions. */
  software?: { readonly name: string; readonly version: string };
}

export interface RequestContext<A extends ApiName> {
  readonly version: number;
  readonly caller: Caller;
  readonly connection: ConnectionState;
  /** The frame's size without its size field. 0 where the request did not come as bytes. */
  readonly requestBytes: number;
  /** Only a client that proved who it is may, and not with a delegation token. */
  readonly mayManageTokens: boolean;
  /** Set for the test's own handles. */
  readonly isHarness: boolean;
  /** The run of the broker that received the request. */
  readonly broker: BrokerNode;
  /** Where this client can reach a broker. Each listener advertises its own addresses. */
  addressOf(brokerId: number): Address;
  /** Calls `listener` when this connection closes. Returns a function that stops listening. */
  onDisconnect(listener: () => void): () => void;
  /** Leaves the connection's next request unread for so long. */
  mute(forMs: number, ended: () => void): void;
  /** A handler calls one of these three, once, at once or later. Until then the connection's next request waits. */
  respond(body: ResponseDraft<A>): void;
  respondWithNothing(): void;
  closeConnection(reason: string): void;
}

export type Handler<A extends ApiName> = (request: RequestBody<A>, context: RequestContext<A>) => void;

export type Handlers = { readonly [A in ApiName]?: Handler<A> };
