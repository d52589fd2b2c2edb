import { LOOPBACK } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { TlsSetup } from '../../intercept/net/layout.js';
import {
  authorityCertificate,
  childAuthorityCertificate,
  serverCertificate,
  serverCertificateForChildren,
} from '../../intercept/net/tls/authority.js';
import { crypto } from '../../intercept/net/tls/libraries.js';
import { BrokerConfig } from '../../kafka/cluster/config/broker-config.js';
import type { Settings } from '../../kafka/cluster/config/setting.js';
import { checkChoice, invalid } from '../handles/arguments.js';
import { isHost } from './read-placement.js';
import type { TlsOptions } from './security-options.js';

export const TLS_KEYS = [
  'clientAuth',
  'cert',
  'key',
  'passphrase',
  'ca',
  'hosts',
  'trusted',
] satisfies (keyof TlsOptions)[];

/** Java and OpenSSL have both turned the older ones off. */
const VERSIONS = ['TLSv1.2', 'TLSv1.3'] as const;

type ServerIdentity = Omit<TlsSetup, 'clientAuthorities' | 'isTrusted' | 'versions'>;

/** `mentioned` are the hosts by which the other options let clients dial the cluster. */
export function readTls(options: TlsOptions, mentioned: readonly string[], config: Settings): TlsSetup {
  const { trusted: isTrusted = true } = options;
  checkChoice('security.tls.trusted', isTrusted, [true, false]);
  const ca = options.ca === undefined ? undefined : readCertificates('ca', options.ca);
  const isSupplied = [options.cert, options.key, options.passphrase].some((given) => given !== undefined);
  return {
    ...(isSupplied ? suppliedIdentity(options, ca) : madeIdentity(options, mentioned)),
    clientAuthorities: [authorityCertificate(), ...(ca ? [ca] : [])],
    isTrusted,
    versions: readVersions(config),
  };
}

function madeIdentity(options: TlsOptions, mentioned: readonly string[]): ServerIdentity {
  const { hosts = [...new Set(['localhost', LOOPBACK, '::1', ...mentioned])] } = options;
  if (!Array.isArray(hosts) || hosts.length === 0 || !hosts.every(isHost)) {
    throw invalid('security.tls.hosts', "a list of names, such as ['localhost']", hosts);
  }
  return {
    ...serverCertificate(hosts),
    serverAuthority: authorityCertificate(),
    childAuthority: childAuthorityCertificate,
    shownTo({ isChild, dialled }) {
      const names = options.hosts ?? [...new Set([...hosts, ...dialled])].filter(isHost);
      return isChild ? serverCertificateForChildren(names) : serverCertificate(names);
    },
  };
}

function suppliedIdentity(options: TlsOptions, ca: string | undefined): ServerIdentity {
  if (options.hosts) throw new InvalidOptionError('security.tls.hosts', 'a supplied certificate has its own names.');
  const cert = readCertificates('cert', options.cert);
  const shown = { cert, key: readKey(options, cert) };
  // Not its authority, which may have signed other servers' too.
  const childAuthority = () => new (crypto().X509Certificate)(cert).toString();
  return { ...shown, serverAuthority: ca ?? cert, childAuthority, shownTo: () => shown };
}

function readVersions(config: Settings): TlsSetup['versions'] {
  const enabled = new BrokerConfig(config).get('ssl.enabled.protocols');
  const versions = VERSIONS.filter((version) => enabled.length === 0 || enabled.includes(version));
  if (versions.length > 0) return { minVersion: versions[0], maxVersion: versions.at(-1) };
  throw new InvalidOptionError('config', `"ssl.enabled.protocols" needs one of ${VERSIONS.join(', ')}.`);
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
