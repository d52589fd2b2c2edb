import type { BrokerConfig } from '../../cluster/config/broker-config.js';
import { ANONYMOUS, type Arrival, OWN_PRINCIPAL } from '../../cluster/security/listeners.js';
import { principalMapping } from '../../cluster/security/principal-mapping.js';
import type { Identity } from '../../cluster/security/sasl/authenticator.js';

/** Who a client is before any SASL. Undefined where no mapping rule matches its certificate. */
export function transportIdentity(arrival: Arrival | undefined, config: BrokerConfig): Identity | undefined {
  if (!arrival) return { principal: OWN_PRINCIPAL };
  const { listener, certificate } = arrival;
  if (listener.protocol !== 'SSL' || !certificate) return { principal: ANONYMOUS };
  const user = principalMapping(config.get('ssl.principal.mapping.rules'))(certificate.distinguishedName);
  return user === undefined ? undefined : { principal: `User:${user}` };
}
