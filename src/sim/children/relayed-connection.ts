import { connect, type Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { Caller, Splice, SpliceListener } from '../net/call-tap.js';
import type { Login } from '../net/firewall.js';

const TLS_HELLO = Buffer.from([0x16, 3]);
/** With this packet a MySQL client says that TLS follows. */
const MYSQL_TLS_REQUEST = Buffer.from([32, 0, 0, 1]);

export interface RelayedEnds {
  readonly client: Socket;
  /** It may still be connecting. */
  readonly server: Socket;
  /** Where `server` leads. */
  readonly target: Address;
  /** Set where the server is a process of the same cluster. */
  readonly isLocal: boolean;
  readonly login: Login | undefined;
  /** Undoes in the child's bytes what the relay's address has changed. */
  restore(bytes: Buffer): Buffer;
  /** Something has been passed to the child. */
  told(): void;
}

export function startsTls(bytes: Buffer): boolean {
  return bytes.subarray(0, TLS_HELLO.length).equals(TLS_HELLO);
}

/** A child's connection to a server, which goes through the harness, so that its calls are operations. */
export class RelayedConnection implements Splice {
  address = '';
  readonly isLocal: boolean;
  readonly isBorrowed = false;
  readonly isListenedTo = true;
  private listener: SpliceListener;
  private writes = 0;
  private hasServerEnded = false;

  constructor(
    private readonly ends: RelayedEnds,
    private readonly caller: Caller,
  ) {
    const { client, server, target } = ends;
    this.isLocal = ends.isLocal;
    this.listener = caller.tap.listenTo(this);
    this.listener.opening(caller, `a connection to ${target.host}:${target.port}`, this);
    const opened = () => {
      this.address = `${server.remoteAddress}:${server.remotePort}`;
      this.listener.opened(() => client.on('data', (bytes) => this.sent(bytes)).resume());
    };
    if (server.connecting) server.once('connect', opened);
    else opened();
    server.on('data', (bytes) => this.listener.received(bytes) || server.pause());
    server.on('end', () => this.serverEnded()).on('error', (error) => this.serverEnded(error));
    client.on('drain', () => server.resume());
    client.on('end', () => this.listener.clientEnded());
    client.on('close', () => (this.listener.clientGone() ? server.resume() : server.destroy()));
  }

  get login(): Login | undefined {
    return this.ends.login;
  }

  get isRead(): boolean {
    return !this.ends.client.writableNeedDrain;
  }

  toServer(bytes: Buffer): void {
    if (this.ends.server.writable) this.ends.server.write(bytes);
  }

  endToServer(): void {
    this.ends.server.end();
  }

  toClient(bytes: Buffer): void {
    if (this.ends.client.writable) this.ends.client.write(bytes);
    this.told();
  }

  endToClient(error?: Error): void {
    const { client } = this.ends;
    if (!error) client.destroySoon();
    else if ('encrypted' in client) client.destroy();
    else if (!client.destroyed) client.resetAndDestroy();
    this.told();
  }

  closeServer(): void {
    this.hasServerEnded = true;
    this.ends.server.destroy();
  }

  /** A child's timeouts are its own. */
  startTimeout(): void {}

  dialAgain(): Socket {
    return connect(this.ends.target);
  }

  private sent(bytes: Buffer): void {
    const { caller } = this;
    const asksForTls = this.writes === 0 ? bytes.subarray(0, 4).equals(MYSQL_TLS_REQUEST) : startsTls(bytes);
    if (this.writes++ <= 1 && asksForTls) {
      // A database's protocol goes on inside TLS, where only writes and reads can be told.
      this.listener.multiplexed();
      this.listener = caller.tap.listenTo(this);
    }
    caller.noteOutsideTraffic(caller.tap.provides(this.address));
    this.listener.sent(this.ends.restore(bytes), caller);
  }

  private told(): void {
    this.caller.noteOutsideTraffic(this.caller.tap.provides(this.address));
    this.ends.told();
  }

  private serverEnded(error?: Error): void {
    if (this.hasServerEnded) return;
    this.hasServerEnded = true;
    this.listener.serverEnded(error);
  }
}
