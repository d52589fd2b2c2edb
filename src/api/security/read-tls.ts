import { LOOPBACK } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { TlsSetup } from '../../intercept/net/layout.js';
import { authorityCertificate, serverCertificate } from '../../intercept/net/tls/authority.js';
import { crypto } from '../../intercept/net/tls/libraries.js';
import { invalid } from '../handles/arguments.js';
import { isHost } from './read-placement.js';
import type { TlsOptions } from './security-options.js';

export const TLS_KEYS = ['clientAuth', 'cert', 'key', 'passphrase', 'ca', 'hosts'] satisfies (keyof TlsOptions)[];

/** `mentioned` are the hosts by which the other options let clients dial the cluster. */
export function readTls(options: TlsOptions, mentioned: readonly string[]): TlsSetup {
  const ca = options.ca === undefined ? undefined : readCertificates('ca', options.ca);
  const clientAuthorities = [authorityCertificate(), ...(ca ? [ca] : [])];
  if (options.cert === undefined && options.key === undefined && options.passphrase === undefined) {
    const { hosts = [...new Set(['localhost', LOOPBACK, '::1', ...mentioned])] } = options;
    if (!Array.isArray(hosts) || hosts.length === 0 || !hosts.every(isHost)) {
      throw invalid('security.tls.hosts', "a list of names, such as ['localhost']", hosts);
    }
    return { ...serverCertificate(hosts), clientAuthorities, serverAuthority: authorityCertificate() };
  }
  if (options.hosts) throw new InvalidOptionError('security.tls.hosts', 'a supplied certificate has its own names.');
  const cert = readCertificates('cert', options.cert);
  return { cert, key: readKey(options, cert), clientAuthorities, serverAuthority: ca ?? cert };
}

function textOf(pem: TlsOptions['cert']): string {
  return Buffer.from(pem as string).toString();
}

function readCertificates(field: string, pem: TlsOptions['cert']): string {
  try {
    const text = textOf(pem);
    new (crypto().X509Certificate)(text);
    return text;
  } catch {
    throw new InvalidOptionError(
      `security.tls.${field}`,
      "expected a certificate in PEM: a file's content, not its path",
    );
  }
}

function readKey({ key, passphrase }: TlsOptions, cert: string): string {
  const { createPrivateKey, X509Certificate } = crypto();
  let problem = 'it is not the key of security.tls.cert';
  try {
    const privateKey = createPrivateKey({ key: textOf(key), passphrase });
    if (new X509Certificate(cert).checkPrivateKey(privateKey)) {
      return String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
    }
  } catch {
    problem = "expected the certificate's private key in PEM, and `passphrase` if it is encrypted";
  }
  throw new InvalidOptionError('security.tls.key', problem);
}
