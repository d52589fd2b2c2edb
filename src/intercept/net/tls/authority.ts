import { isIP } from 'node:net';
import type { Extension, Name } from '@peculiar/x509';
import { lazily } from '../../../base/lazily.js';
import type { ClientCertificate } from '../../../kafka/cluster/security/listeners.js';
import { type Holder, newHolder, sign } from './certificate.js';
import { x509 } from './libraries.js';
import { subjectOf } from './names.js';

/** In PEM. */
export interface KeyedCertificate {
  readonly cert: string;
  readonly key: string;
}

const named = (commonName: string) => new (x509().Name)([{ CN: [commonName] }]);
const authority = lazily(() => newHolder(named('kafka-double test CA')));
const childAuthority = lazily(() => newHolder(named('kafka-double test CA for children')));

function signAuthority(subject: Holder, issuer: Holder): string {
  const { BasicConstraintsExtension, KeyUsagesExtension, KeyUsageFlags } = x509();
  return sign(subject, issuer, [
    new BasicConstraintsExtension(true, undefined, true),
    new KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
  ]);
}

/** Of the authority that this process makes for itself. All the certificates below lead to it. */
export const authorityCertificate = lazily(() => signAuthority(authority(), authority()));

/** Of an authority that signs only what brokers show to children, so a child that trusts it trusts nothing else more. */
export const childAuthorityCertificate = lazily(() => signAuthority(childAuthority(), childAuthority()));
const crossCertificate = lazily(() => signAuthority(childAuthority(), authority()));

const issued = new Map<string, KeyedCertificate>();

function once(id: string, issue: () => KeyedCertificate): KeyedCertificate {
  const certificate = issued.get(id) ?? issue();
  issued.set(id, certificate);
  return certificate;
}

/** Without an issuer it signs itself. */
function issue(name: Name, issuer: Holder | undefined, extensions: Extension[] = []): KeyedCertificate {
  const holder = newHolder(name);
  const key = String(holder.privateKey.export({ type: 'pkcs8', format: 'pem' }));
  return { cert: sign(holder, issuer ?? holder, extensions), key };
}

function issueForServer(hosts: readonly string[], issuer: Holder): KeyedCertificate {
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  return issue(named('kafka-double broker'), issuer, [new (x509().SubjectAlternativeNameExtension)(names)]);
}

export function serverCertificate(hosts: readonly string[]): KeyedCertificate {
  return once(`server ${hosts}`, () => issueForServer(hosts, authority()));
}

/** A chain that leads to either authority. */
export function serverCertificateForChildren(hosts: readonly string[]): KeyedCertificate {
  return once(`children ${hosts}`, () => {
    const { cert, key } = issueForServer(hosts, childAuthority());
    return { cert: cert + crossCertificate(), key };
  });
}

export function clientCertificate(subject: Name, isTrusted = true): KeyedCertificate {
  const id = `client ${isTrusted} ${Buffer.from(subject.toArrayBuffer()).toString('hex')}`;
  return once(id, () => issue(subject, isTrusted ? authority() : undefined));
}

/** For a proxy, which lacks the client's key: the same subject, and as trustworthy as the original. */
export function standInFor({ bytes, isTrusted }: ClientCertificate): KeyedCertificate {
  return clientCertificate(subjectOf(bytes), isTrusted);
}
