import { Duplex } from 'node:stream';
import type { ConnectionOptions, TLSSocket } from 'node:tls';
import type { ClientCertificate } from '../../../kafka/cluster/security/listeners.js';
import { acceptTls, type Handshake, type TlsPolicy } from './accept-tls.js';
import { tls } from './libraries.js';

export type Rehearsal =
  | { readonly certificate: ClientCertificate | undefined; readonly facts: Partial<TLSSocket> }
  | { readonly refusal: string; readonly error: Error };

/**
 * Plays a real handshake between a client's options and a listener, in memory. What follows it needs no encryption, so
 * the connection itself stays on the cluster's clock.
 */
export async function rehearseHandshake(options: ConnectionOptions, policy: TlsPolicy): Promise<Rehearsal> {
  const [clientEnd, serverEnd] = streamPair();
  const { signal: _signal, timeout: _timeout, ...rest } = options as ConnectionOptions & { signal?: unknown };
  const { isTrusted, serverAuthority } = policy.setup;
  // This stands in for the public authorities, and only in handshakes with the cluster.
  const trust = isTrusted && !rest.ca ? { ca: serverAuthority, allowPartialTrustChain: true } : {};
  const client = tls().connect({ ...rest, ...trust, socket: clientEnd });
  const secured = new Promise<undefined>((resolve) => client.on('secureConnect', () => resolve(undefined)));
  const failed = new Promise<Error>((resolve) => {
    client.on('error', resolve).on('close', () => resolve(Object.assign(new Error('read ECONNRESET'), RESET)));
  });
  client.resume();
  try {
    const server = await new Promise<Handshake>((resolve) => acceptTls(serverEnd, policy, resolve));
    if ('refusal' in server) return { refusal: server.refusal, error: await failed };
    const error = await Promise.race([secured, failed]);
    if (error) return { refusal: `the client ended the TLS handshake: ${error.message}`, error };
    return { certificate: server.certificate, facts: factsOf(client) };
  } finally {
    client.destroy();
    serverEnd.destroy();
  }
}

const RESET = { code: 'ECONNRESET', syscall: 'read' };

/** Frees a client's socket of its own TLS, which would need a real connection under it. */
export function dropTlsHandle(socket: TLSSocket): void {
  const { _handle: handle } = socket as unknown as { _handle: { close(): void } | null };
  // `_hadError` keeps Node from taking the end of the stream for a handshake that was cut short.
  Object.assign(socket, { _handle: null, _hadError: true, setServername() {}, setSession() {} });
  handle?.close();
}

function factsOf(socket: TLSSocket): Partial<TLSSocket> {
  const { authorized, authorizationError, alpnProtocol } = socket;
  const certificate = socket.getPeerCertificate(true);
  const cipher = socket.getCipher();
  const protocol = socket.getProtocol();
  return {
    authorized,
    authorizationError,
    alpnProtocol,
    getPeerCertificate: () => certificate,
    getCipher: () => cipher,
    getProtocol: () => protocol,
  };
}

function streamPair(): [Duplex, Duplex] {
  // OpenSSL must not be entered from within its own write.
  const later = (task: () => void) => void Promise.resolve().then(task);
  const end = (other: () => Duplex): Duplex =>
    new Duplex({
      allowHalfOpen: false,
      read() {},
      write(chunk, _encoding, done) {
        const bytes = Buffer.from(chunk);
        later(() => other().push(bytes));
        done();
      },
      destroy(error, done) {
        later(() => other().push(null));
        done(error);
      },
    });
  const first: Duplex = end(() => second);
  const second: Duplex = end(() => first);
  return [first, second];
}
