import type { BrokerConfig } from '../../config/broker-config.js';
import { DEFAULT_USER, type TokenPolicy } from '../listeners.js';

const JWT = /^([-\w]+={0,2})\.([-\w]+={0,2})(?:\.([^.]*))?$/;
const AMAZON_DATE = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/;
const EXPIRED = 'has expired';

type Claims = Record<string, unknown>;

/** What a token says of itself. */
interface Reading {
  readonly user: string;
  readonly expiresAt: number;
}

export interface Grant {
  readonly user: string;
  readonly validForMs: number;
}

/** Gives the reason for a token that is refused. No signature is verified, since the issuer's keys are not here. */
export function validateToken(token: string, now: number, config: BrokerConfig, policy: TokenPolicy): Grant | string {
  const [, header = '', payload = '', signature] = JWT.exec(token) ?? [];
  const { alg } = readJson(header);
  const claims = alg === undefined ? undefined : readJson(payload);
  let reading: Reading | undefined;
  if (claims && alg === 'none') reading = signature === '' ? readUnsigned(claims, now) : undefined;
  else if (policy.isUnsignedOnly) return 'is not an unsigned JWT';
  else if (claims) reading = signature ? readSigned(claims, now, config) : undefined;
  else reading = { user: DEFAULT_USER, expiresAt: presignedUrlExpiry(token) };
  if (!reading) return 'lacks a claim or a signature, is not yet valid, or has another issuer or audience';
  if (now >= reading.expiresAt) return EXPIRED;

  const verdict = policy.judge ? policy.judge(token, claims, now) : {};
  if (!verdict) return 'was refused by security.oauth.validate';
  const validForMs = Math.ceil(Math.min(reading.expiresAt, verdict.expiresAt ?? Infinity) - now);
  return validForMs > 0 ? { user: verdict.user ?? reading.user, validForMs } : EXPIRED;
}

/** As Kafka's default validator. */
function readUnsigned({ sub, exp, iat = 0, scope }: Claims, now: number): Reading | undefined {
  return typeof scope !== 'number' && hasCome(iat, now) ? readingOf(sub, exp) : undefined;
}

function readSigned(claims: Claims, now: number, config: BrokerConfig): Reading | undefined {
  const { exp, nbf = 0, iss, aud } = claims;
  const issuer = config.get('sasl.oauthbearer.expected.issuer');
  const audiences = config.get('sasl.oauthbearer.expected.audience');
  if (issuer && iss !== issuer) return undefined;
  if (audiences.length > 0 && !audiences.some((audience) => [aud].flat().includes(audience))) return undefined;
  if (!hasCome(nbf, now + config.get('sasl.oauthbearer.clock.skew.seconds') * 1000)) return undefined;
  return readingOf(claims[config.get('sasl.oauthbearer.sub.claim.name')], exp);
}

function hasCome(seconds: unknown, now: number): boolean {
  return typeof seconds === 'number' && seconds * 1000 <= now;
}

function readingOf(user: unknown, exp: unknown): Reading | undefined {
  const isValid = typeof user === 'string' && user.trim() !== '' && typeof exp === 'number';
  return isValid ? { user, expiresAt: exp * 1000 } : undefined;
}

/** A token for MSK's IAM is a presigned URL in base64, which says how long it lasts. Any other lasts for ever. */
function presignedUrlExpiry(token: string): number {
  const query = new URLSearchParams(Buffer.from(token, 'base64url').toString().split('?')[1]);
  const date = query.get('X-Amz-Date') ?? '';
  // biome-ignore lint/style/noRestrictedGlobals: parsing reads no clock
  const signedAt = AMAZON_DATE.test(date) ? Date.parse(date.replace(AMAZON_DATE, '$1-$2-$3T$4:$5:$6Z')) : Number.NaN;
  return signedAt + Number(query.get('X-Amz-Expires') ?? Number.NaN) * 1000 || Infinity;
}

function readJson(base64: string): Claims {
  try {
    return Object(JSON.parse(Buffer.from(base64, 'base64url').toString()));
  } catch {
    return {};
  }
}
