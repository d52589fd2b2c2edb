import { connect, type Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import { createRequest } from '../../kafka/protocol/apis.js';
import { encodeRequest } from '../../kafka/protocol/frames.js';
import type { KeyedCertificate } from '../net/tls/authority.js';
import { tls } from '../net/tls/libraries.js';

/** How this process gets into one listener of a real node. */
export interface Route extends Address {
  readonly tls?: { readonly ca: string } & Partial<KeyedCertificate>;
  /** For SASL PLAIN, where this process signs in itself. */
  readonly login?: { readonly user: string; readonly password: string } | undefined;
}

/** The answers to a login come first, and are of no interest: the node hangs up if it failed. */
export function dial({ host, port, tls: trust, login }: Route): { socket: Socket; answersToSkip: number } {
  const socket = (trust ? tls().connect({ host, port, ...trust }) : connect({ host, port })).setNoDelay();
  if (!login) return { socket, answersToSkip: 0 };
  const authBytes = Buffer.from(`\0${login.user}\0${login.password}`);
  socket.write(encodeRequest(createRequest('SaslHandshake', { mechanism: 'PLAIN' })));
  socket.write(encodeRequest(createRequest('SaslAuthenticate', { authBytes })));
  return { socket, answersToSkip: 2 };
}
