import type { Timer } from '../../../base/clock.js';
import type { ErrorName } from '../../protocol/error-codes.js';
import type { DelegationToken } from '../security/credentials.js';
import { tokenHmac, tokensAreEnabled } from '../security/tokens/token-secret.js';
import type { ControllerCore } from './controller-core.js';

type Parties = Pick<DelegationToken, 'owner' | 'requester' | 'renewers'>;

/** The controller's part in delegation tokens. A period of 0 or less asks for the longest that is allowed. */
export class TokenControl {
  private sweep: Timer | undefined;

  constructor(private readonly controller: ControllerCore) {
    this.scheduleSweep();
  }

  create(parties: Parties, maxLifetimeMs: number): DelegationToken | ErrorName {
    const { clock, config, log } = this.controller;
    if (!tokensAreEnabled(config)) return 'DELEGATION_TOKEN_AUTH_DISABLED';
    const issuedAt = clock.now();
    const endsAt = issuedAt + atMost(maxLifetimeMs, config.get('delegation.token.max.lifetime.ms'));
    const token = { ...parties, id: log.random.kafkaUuid(), issuedAt, endsAt, expiresAt: endsAt };
    return { ...token, expiresAt: this.keepFor(token, config.get('delegation.token.expiry.time.ms')) };
  }

  /** Gives the new time of expiry. */
  renew(hmac: Buffer, principal: string, periodMs: number): number | ErrorName {
    const token = this.find(hmac);
    if (typeof token === 'string') return token;
    if (this.hasExpired(token)) return 'DELEGATION_TOKEN_EXPIRED';
    if (!mayRenew(principal, token)) return 'DELEGATION_TOKEN_OWNER_MISMATCH';
    return this.keepFor(token, atMost(periodMs, this.controller.config.get('delegation.token.expiry.time.ms')));
  }

  /** Here a negative period removes the token at once. */
  expire(hmac: Buffer, principal: string, periodMs: number): number | ErrorName {
    const token = this.find(hmac);
    if (typeof token === 'string') return token;
    if (!mayRenew(principal, token)) return 'DELEGATION_TOKEN_OWNER_MISMATCH';
    if (periodMs >= 0) return this.hasExpired(token) ? 'DELEGATION_TOKEN_EXPIRED' : this.keepFor(token, periodMs);
    this.remove([token]);
    return this.controller.clock.now();
  }

  private find(hmac: Buffer): DelegationToken | ErrorName {
    const { config, image } = this.controller;
    if (!tokensAreEnabled(config)) return 'DELEGATION_TOKEN_AUTH_DISABLED';
    const token = image.credentials.tokens().find(({ id }) => tokenHmac(config, id).equals(hmac));
    return token ?? 'DELEGATION_TOKEN_NOT_FOUND';
  }

  private hasExpired({ expiresAt }: DelegationToken): boolean {
    return expiresAt < this.controller.clock.now();
  }

  private keepFor(token: DelegationToken, periodMs: number): number {
    const expiresAt = Math.min(token.endsAt, this.controller.clock.now() + periodMs);
    this.controller.commit([{ type: 'delegation-token', id: token.id, token: { ...token, expiresAt } }]);
    this.scheduleSweep();
    return expiresAt;
  }

  private remove(tokens: readonly DelegationToken[]): void {
    this.controller.commit(tokens.map(({ id }) => ({ type: 'delegation-token', id, token: null })));
    this.scheduleSweep();
  }

  /** Kafka looks at a fixed interval. This is the first of those looks that would find something. */
  private scheduleSweep(): void {
    const { clock, config, image, startedAt } = this.controller;
    this.sweep?.cancel();
    const tokens = image.credentials.tokens();
    if (tokens.length === 0) return;
    const intervalMs = config.get('delegation.token.expiry.check.interval.ms');
    const firstExpiry = tokens.reduce((first, { expiresAt }) => Math.min(first, expiresAt), Infinity);
    const looks = Math.floor((Math.max(firstExpiry, clock.now()) - startedAt) / intervalMs) + 1;
    this.sweep = clock.after(startedAt + looks * intervalMs - clock.now(), () =>
      this.remove(image.credentials.tokens().filter((token) => this.hasExpired(token))),
    );
  }
}

function atMost(wantedMs: number, limitMs: number): number {
  return wantedMs > 0 ? Math.min(wantedMs, limitMs) : limitMs;
}

function mayRenew(principal: string, { owner, renewers }: DelegationToken): boolean {
  return principal === owner || renewers.includes(principal);
}
