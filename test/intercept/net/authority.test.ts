import { X509Certificate } from 'node:crypto';
import { expect, test } from 'vitest';
import { authorityCertificate, serverCertificate } from '../../../src/intercept/net/tls/authority.js';

test("a broker's certificate names its hosts, and making it leaves Reflect as it was", () => {
  const before = Reflect.ownKeys(Reflect);
  const certificate = new X509Certificate(serverCertificate(['kafka', '127.0.0.1', '::1']).cert);
  expect(certificate.subjectAltName).toBe('DNS:kafka, IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1');
  expect(certificate.verify(new X509Certificate(authorityCertificate()).publicKey)).toBe(true);
  expect(Reflect.ownKeys(Reflect)).toEqual(before);
});
