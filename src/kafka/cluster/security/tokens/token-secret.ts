import type { BrokerConfig } from '../../config/broker-config.js';
import { hmac } from '../scram/scram.js';

export function tokensAreEnabled(config: BrokerConfig): boolean {
  return Boolean(config.get('delegation.token.secret.key'));
}

/** Names a token in requests. In base64 it is the token's password. */
export function tokenHmac(config: BrokerConfig, tokenId: string): Buffer {
  return hmac('SCRAM-SHA-512', config.get('delegation.token.secret.key') ?? '', tokenId);
}
