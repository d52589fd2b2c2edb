import type { SaslMechanism } from '../listeners.js';

const LOGIN_MODULES: Readonly<Record<SaslMechanism, string>> = {
  PLAIN: 'plain.PlainLoginModule',
  'SCRAM-SHA-256': 'scram.ScramLoginModule',
  'SCRAM-SHA-512': 'scram.ScramLoginModule',
  OAUTHBEARER: 'oauthbearer.OAuthBearerLoginModule',
};

/** A value for `sasl.jaas.config`, from which every option reads back as it was given. */
export function jaasEntry(mechanism: SaslMechanism, options: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(options).map(
    ([key, value]) => ` ${/^\w+$/.test(key) ? key : quote(key)}=${quote(value)}`,
  );
  return `org.apache.kafka.common.security.${LOGIN_MODULES[mechanism]} required${pairs.join('')};`;
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}
