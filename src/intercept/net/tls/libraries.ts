import { lazily } from '../../../base/lazily.js';

// Most clusters have no TLS.
export const tls = lazily((): typeof import('node:tls') => require('node:tls'));
export const crypto = lazily((): typeof import('node:crypto') => require('node:crypto'));
export const asn1 = lazily((): typeof import('@peculiar/asn1-schema') & typeof import('@peculiar/asn1-x509') => ({
  ...require('@peculiar/asn1-schema'),
  ...require('@peculiar/asn1-x509'),
}));

export const x509 = lazily((): typeof import('@peculiar/x509') => {
  // As it loads it asks for reflect-metadata, and finds nothing there. The real polyfill would change the app's `Reflect`.
  const lent = ['getMetadata', 'getOwnMetadata'].filter((name) => !(name in Reflect));
  for (const name of lent) Reflect.set(Reflect, name, () => undefined);
  try {
    return require('@peculiar/x509');
  } finally {
    for (const name of lent) Reflect.deleteProperty(Reflect, name);
  }
});
