import type { KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import type { Extension, Name } from '@peculiar/asn1-x509';
import { lazily } from '../../../base/lazily.js';
import type { ClientCertificate } from '../../../kafka/cluster/security/listeners.js';
import { asn1, crypto, x509 } from './libraries.js';
import { parseName, subjectOf } from './names.js';

const ECDSA_WITH_SHA256 = '1.2.840.10045.4.3.2';
/** Wide, since `Date` may be fake while OpenSSL's clock is not. The keys last only as long as this process. */
const VALID_FROM = Date.UTC(2000, 0);
const VALID_UNTIL = Date.UTC(2100, 0);

/** In PEM. */
export interface KeyedCertificate {
  readonly cert: string;
  readonly key: string;
}

interface Holder {
  readonly name: Name;
  readonly publicKey: Buffer;
  readonly privateKey: KeyObject;
}

function newKeys(): Omit<Holder, 'name'> {
  const { publicKey, privateKey } = crypto().generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return { publicKey: publicKey.export({ type: 'spki', format: 'der' }), privateKey };
}

const authority = lazily((): Holder => ({ name: parseName('CN=kafka-double test CA') as Name, ...newKeys() }));

/** Of the authority that this process makes for itself, and that signs all the certificates below. */
export const authorityCertificate = lazily(() => {
  const { BasicConstraints, KeyUsage, KeyUsageFlags, id_ce_basicConstraints, id_ce_keyUsage } = x509();
  return sign(authority(), authority(), [
    extension(id_ce_basicConstraints, new BasicConstraints({ cA: true }), true),
    extension(id_ce_keyUsage, new KeyUsage(KeyUsageFlags.keyCertSign), true),
  ]);
});

const issued = new Map<string, KeyedCertificate>();

function issueOnce(purpose: string, name: Name, extensions: Extension[], isTrusted = true): KeyedCertificate {
  const id = `${purpose}/${isTrusted}/${Buffer.from(asn1().AsnConvert.serialize(name)).toString('hex')}`;
  let certificate = issued.get(id);
  if (!certificate) {
    const holder = { name, ...newKeys() };
    const key = String(holder.privateKey.export({ type: 'pkcs8', format: 'pem' }));
    certificate = { cert: sign(holder, isTrusted ? authority() : holder, extensions), key };
    issued.set(id, certificate);
  }
  return certificate;
}

export function serverCertificate(hosts: readonly string[]): KeyedCertificate {
  const { GeneralName, SubjectAlternativeName, id_ce_subjectAltName } = x509();
  const names = hosts.map((host) => new GeneralName(isIP(host) ? { iPAddress: host } : { dNSName: host }));
  const alternatives = extension(id_ce_subjectAltName, new SubjectAlternativeName(names));
  return issueOnce(`server ${hosts}`, parseName('CN=kafka-double broker') as Name, [alternatives]);
}

export function clientCertificate(subject: Name): KeyedCertificate {
  return issueOnce('client', subject, []);
}

/** For a proxy, which lacks the client's key: the same subject, and as trustworthy as the original. */
export function standInFor({ bytes, isTrusted }: ClientCertificate): KeyedCertificate {
  return issueOnce('client', subjectOf(bytes), [], isTrusted);
}

function extension(extnID: string, value: object, critical = false): Extension {
  const { AsnConvert, OctetString } = asn1();
  return new (x509().Extension)({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

function sign(subject: Holder, issuer: Holder, extensions: Extension[]): string {
  const X = x509();
  const { AsnConvert } = asn1();
  const keyId = ({ publicKey }: Holder) => crypto().createHash('sha1').update(publicKey).digest();
  const signatureAlgorithm = new X.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  // Python verifies strictly, and wants both key identifiers.
  const issuerId = new X.AuthorityKeyIdentifier({ keyIdentifier: new X.KeyIdentifier(keyId(issuer)) });
  const tbsCertificate = new X.TBSCertificate({
    version: X.Version.v3,
    serialNumber: Uint8Array.from([1, ...crypto().randomBytes(15)]).buffer,
    signature: signatureAlgorithm,
    issuer: issuer.name,
    subject: subject.name,
    validity: new X.Validity({ notBefore: new Date(VALID_FROM), notAfter: new Date(VALID_UNTIL) }),
    subjectPublicKeyInfo: AsnConvert.parse(subject.publicKey, X.SubjectPublicKeyInfo),
    extensions: new X.Extensions([
      ...extensions,
      extension(X.id_ce_subjectKeyIdentifier, new X.SubjectKeyIdentifier(keyId(subject))),
      extension(X.id_ce_authorityKeyIdentifier, issuerId),
    ]),
  });
  const signature = crypto().sign('sha256', Buffer.from(AsnConvert.serialize(tbsCertificate)), issuer.privateKey);
  const signatureValue = Uint8Array.from(signature).buffer;
  const bytes = AsnConvert.serialize(new X.Certificate({ tbsCertificate, signatureAlgorithm, signatureValue }));
  return new (crypto().X509Certificate)(Buffer.from(bytes)).toString();
}
