import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import type { ClientAuth, ClientCertificate } from '../../../kafka/cluster/security/listeners.js';
import type { TlsSetup } from '../layout.js';
import { tls } from './libraries.js';
import { formatName, subjectOf } from './names.js';

export interface TlsPolicy {
  readonly setup: TlsSetup;
  readonly clientAuth: ClientAuth;
  /** Set where a real broker will decide about a certificate that is missing or not trusted. */
  readonly leavesVerdictToBroker: boolean;
}

export type Handshake = { socket: TLSSocket; certificate: ClientCertificate | undefined } | { refusal: string };

/** The server's side of a handshake. */
export function acceptTls(stream: Duplex, policy: TlsPolicy, done: (handshake: Handshake) => void): void {
  const { setup, clientAuth, leavesVerdictToBroker } = policy;
  // With a server for each connection no session is resumed, so every client shows its certificate.
  const server = tls().createServer({
    cert: setup.cert,
    key: setup.key,
    ...setup.versions,
    ca: [...setup.clientAuthorities],
    requestCert: clientAuth !== 'none',
    rejectUnauthorized: clientAuth === 'required' && !leavesVerdictToBroker,
  });
  const refuse = (socket: TLSSocket, why: unknown) => {
    socket.destroy();
    done({ refusal: `the TLS handshake failed: ${socket.authorizationError ?? why}` });
  };
  server.once('tlsClientError', (error: Error & { reason?: string }, socket) =>
    refuse(socket, error.reason ?? error.message),
  );
  server.once('secureConnection', (socket) => {
    socket.allowHalfOpen = true;
    socket.on('error', () => socket.destroy());
    const bytes: Buffer | undefined = socket.getPeerCertificate()?.raw;
    if (!bytes) return done({ socket, certificate: undefined });
    if (!socket.authorized && !leavesVerdictToBroker) return refuse(socket, 'its certificate is not trusted');
    const distinguishedName = readSubject(bytes);
    if (distinguishedName === undefined) return refuse(socket, 'its certificate cannot be read');
    done({ socket, certificate: { bytes, distinguishedName, isTrusted: socket.authorized } });
  });
  // A client that leaves in the middle of the handshake is gone. Later, what it has sent is still served.
  stream.allowHalfOpen = false;
  server.emit('connection', stream);
}

function readSubject(certificate: Buffer): string | undefined {
  try {
    return formatName(subjectOf(certificate));
  } catch {
    return undefined;
  }
}
