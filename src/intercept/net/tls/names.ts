import type { AttributeTypeAndValue } from '@peculiar/asn1-x509';
import type { JsonNameParams, Name } from '@peculiar/x509';
import { asn1, x509 } from './libraries.js';

/** The attributes that RFC 2253 has a word for. */
const OIDS: Readonly<Record<string, string>> = {
  CN: '2.5.4.3',
  C: '2.5.4.6',
  L: '2.5.4.7',
  ST: '2.5.4.8',
  STREET: '2.5.4.9',
  O: '2.5.4.10',
  OU: '2.5.4.11',
  DC: '0.9.2342.19200300.100.1.25',
  UID: '0.9.2342.19200300.100.1.1',
};
export const NAME_KEYWORDS = Object.keys(OIDS);

const SPECIAL = /[,=+<>#;"\\]|(?<=^ *) | (?= *$)/g;

export function escapeNameValue(value: string): string {
  return value.replace(SPECIAL, '\\$&');
}

/** Reads a name such as `CN=alice,O=Acme` as Java does, last part first. Undefined if it is not one. */
export function parseName(text: string): Name | undefined {
  const parts: JsonNameParams = [];
  for (const [part] of text.matchAll(/(?:\\.|[^\\,])+/gs)) {
    const [, keyword = '', value] = /^\s*([a-z]+)=(.+)$/is.exec(part) ?? [];
    const type = OIDS[keyword.toUpperCase()];
    if (type === undefined || value === undefined) return undefined;
    parts.unshift({ [type]: [{ utf8String: value.replace(/\\(.)/gs, '$1') }] });
  }
  return parts.length > 0 ? new (x509().Name)(parts) : undefined;
}

export function subjectOf(certificate: Buffer): Name {
  return new (x509().X509Certificate)(certificate).subjectName;
}

/** As Java's `X500Principal` does, which is what Kafka makes a principal from. */
export function formatName(name: Name): string {
  const parts = Array.from(asn1().AsnConvert.parse(name.toArrayBuffer(), asn1().Name), (part) =>
    Array.from(part, formatAttribute).join('+'),
  );
  return parts.reverse().join(',');
}

function formatAttribute({ type, value }: AttributeTypeAndValue): string {
  const keyword = NAME_KEYWORDS.find((candidate) => OIDS[candidate] === type);
  if (keyword && !value.anyValue) return `${keyword}=${escapeNameValue(value.toString())}`;
  return `${keyword ?? type}=#${Buffer.from(asn1().AsnConvert.serialize(value)).toString('hex')}`;
}
