import type { KeyObject } from 'node:crypto';
import type { Extension, Name } from '@peculiar/x509';
import { asn1, crypto, x509 } from './libraries.js';

const ECDSA_WITH_SHA256 = '1.2.840.10045.4.3.2';
/** Wide, since `Date` may be fake while OpenSSL's clock is not. The keys last only as long as this process. */
const VALID_FROM = Date.UTC(2000, 0);
const VALID_UNTIL = Date.UTC(2100, 0);

export interface Holder {
  readonly name: Name;
  readonly keyId: string;
  readonly publicKey: Buffer;
  readonly privateKey: KeyObject;
}

export function newHolder(name: Name): Holder {
  const pair = crypto().generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const publicKey = pair.publicKey.export({ type: 'spki', format: 'der' });
  return { name, publicKey, privateKey: pair.privateKey, keyId: crypto().hash('sha1', publicKey) };
}

/** Gives PEM. The library's own generator signs asynchronously, and `clientSettings()` answers at once. */
export function sign(subject: Holder, issuer: Holder, extensions: readonly Extension[]): string {
  const { AuthorityKeyIdentifierExtension, SubjectKeyIdentifierExtension, PemConverter } = x509();
  const { AsnConvert, ...X } = asn1();
  // Python verifies strictly, and wants both.
  const keyIds = [new SubjectKeyIdentifierExtension(subject.keyId), new AuthorityKeyIdentifierExtension(issuer.keyId)];
  const signatureAlgorithm = new X.AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const tbsCertificate = new X.TBSCertificate({
    version: X.Version.v3,
    serialNumber: Uint8Array.from([1, ...crypto().randomBytes(15)]).buffer,
    signature: signatureAlgorithm,
    issuer: AsnConvert.parse(issuer.name.toArrayBuffer(), X.Name),
    subject: AsnConvert.parse(subject.name.toArrayBuffer(), X.Name),
    validity: new X.Validity({ notBefore: new Date(VALID_FROM), notAfter: new Date(VALID_UNTIL) }),
    subjectPublicKeyInfo: AsnConvert.parse(subject.publicKey, X.SubjectPublicKeyInfo),
    extensions: new X.Extensions([...extensions, ...keyIds].map((one) => AsnConvert.parse(one.rawData, X.Extension))),
  });
  const signature = crypto().sign('sha256', Buffer.from(AsnConvert.serialize(tbsCertificate)), issuer.privateKey);
  const signatureValue = Uint8Array.from(signature).buffer;
  const bytes = AsnConvert.serialize(new X.Certificate({ tbsCertificate, signatureAlgorithm, signatureValue }));
  return `${PemConverter.encode(bytes, PemConverter.CertificateTag)}\n`;
}
