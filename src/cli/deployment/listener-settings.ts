import { listenersOf } from '../../api/security/read-listeners.js';
import type { ListenerOptions, SecurityOptions } from '../../api/security/security-options.js';
import { actingBrokerKeys } from '../../kafka/cluster/config/effects.js';
import { baseKeyOf } from '../../kafka/cluster/config/listener-keys.js';
import { type SecurityProtocol, usesSasl, usesTls } from '../../kafka/cluster/security/listeners.js';
import { NO_EFFECT } from './broker-settings.js';
import type { Deployment } from './deployment.js';
import { isCurrentKey } from './keys.js';

/** Kafka's own validator of signed tokens, and where it gets its keys. The double does the rest of its checks. */
const VALIDATOR =
  /^org\.apache\.kafka\.common\.security\.oauthbearer\.(secured\.)?OAuthBearerValidatorCallbackHandler$/;
const KEY_SET = 'sasl.oauthbearer.jwks.endpoint.url';

export const ownKey = (listener: string, key: string) => `listener.name.${listener.toLowerCase()}.${key}`;

/**
 * Drops the settings that concern no listener which is opened. One that acts, and is the same on all the listeners that
 * it concerns, becomes the cluster's.
 */
export function settleListenerSettings(deployment: Deployment, security: SecurityOptions): void {
  const concernedBy = (base: string) =>
    Object.entries(listenersOf(security)).flatMap(([name, one]) =>
      concerns(base, name, { mechanisms: security.mechanisms, ...one }) ? name : [],
    );
  const isOf = (name: string, key: string) => key.startsWith(ownKey(name, ''));
  for (const key of deployment.keys.filter(isCurrentKey)) {
    const base = baseKeyOf(key);
    if (!concernedBy(base).some((name) => key === base || isOf(name, key))) {
      if (key !== base || !actingBrokerKeys.has(key)) deployment.ignore(key, NO_EFFECT);
    } else if (base === KEY_SET || VALIDATOR.test(deployment.propertyOf(key)?.value ?? '')) {
      deployment.ignore(key, "a token's signature is not verified");
    }
  }
  for (const base of new Set(deployment.keys.map(baseKeyOf).filter((key) => actingBrokerKeys.has(key)))) {
    const scoped = deployment.keys.filter((key) => key !== base && baseKeyOf(key) === base);
    const inForce = concernedBy(base).map((name) =>
      deployment.propertyOf(scoped.find((key) => isOf(name, key)) ?? base),
    );
    const [first] = inForce;
    if (scoped.length === 0 || !first || inForce.some((one) => one?.value !== first.value)) continue;
    for (const key of [base, ...scoped]) deployment.take(key);
    deployment.set(base, first);
  }
}

function concerns(key: string, name: string, options: ListenerOptions): boolean {
  const protocol = options.protocol ?? (name as SecurityProtocol);
  if (key.startsWith('sasl.oauthbearer.')) return options.mechanisms?.includes('OAUTHBEARER') === true;
  if (key.startsWith('sasl.') || key === 'connections.max.reauth.ms') return usesSasl({ protocol });
  return !key.startsWith('ssl.') || usesTls({ protocol });
}
