import { lazily } from '../../../base/lazily.js';

// Most clusters have no TLS.
export const tls = lazily((): typeof import('node:tls') => require('node:tls'));
export const crypto = lazily((): typeof import('node:crypto') => require('node:crypto'));
export const asn1 = lazily((): typeof import('@peculiar/asn1-schema') => require('@peculiar/asn1-schema'));
export const x509 = lazily((): typeof import('@peculiar/asn1-x509') => require('@peculiar/asn1-x509'));
