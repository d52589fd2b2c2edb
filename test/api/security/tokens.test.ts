import { expect, test } from 'vitest';
import { RawClient } from '../../../specs/support/raw-client.js';
import { jwt, signIn } from '../../../specs/support/raw-sasl.js';
import { startKafka } from '../../../src/api/start-kafka.js';
import { cluster, kafkajs, sleep } from '../support/cluster.js';

const NOW = Date.UTC(2031, 0, 1) / 1000;
const REFUSED = '{"status":"invalid_token"}';
const signed = (claims) => jwt({ sub: 'dave', exp: NOW + 600, ...claims }, { alg: 'RS256' }, 'c2lnbmVk');
const presigned = (date) =>
  Buffer.from(`https://kafka.example/?Action=Connect&X-Amz-Date=${date}&X-Amz-Expires=900`).toString('base64url');

async function start(oauth, config) {
  const kafka = await cluster({ security: { mechanisms: ['OAUTHBEARER'], oauth }, config, now: NOW * 1000 });
  const raw = new RawClient(kafka);
  /** The user and the session's minutes, or the refusal. */
  const attempt = async (token) => {
    const connection = await raw.dial();
    const { errorMessage, sessionLifetimeMs } = await signIn(connection, { mechanism: 'OAUTHBEARER', token });
    if (errorMessage) return errorMessage;
    const { principalName } = await connection.call('CreateDelegationToken', {});
    return `${principalName} ${Math.round(sessionLifetimeMs / 60_000)}`;
  };
  return { kafka, attempt };
}

test.for([
  ['signed', signed(), 'dave 10'],
  ['signed, and about to be valid', signed({ nbf: NOW + 20 }), 'dave 10'],
  ['signed, and not valid yet', signed({ nbf: NOW + 60 }), REFUSED],
  ['signed, and expired', signed({ exp: NOW - 1 }), REFUSED],
  ['signed, with no end', signed({ exp: undefined }), REFUSED],
  ['signed, with no subject', signed({ sub: undefined }), REFUSED],
  ['without its signature', signed().replace(/[^.]+$/, ''), REFUSED],
  ['unsigned', jwt({ sub: 'dave', exp: NOW + 600 }), 'dave 10'],
  ['unsigned, and expired', jwt({ sub: 'dave', exp: NOW - 1 }), REFUSED],
  ['unsigned, with a signature', `${jwt({ sub: 'dave', exp: NOW + 600 })}c2ln`, REFUSED],
  ['opaque', 'ya29.a0Af.H6', 'client 0'],
  ['a presigned URL', presigned('20301231T235000Z'), 'client 5'],
  ['a presigned URL that has expired', presigned('20301231T234000Z'), REFUSED],
])('a token that is %s', async ([, token, outcome]) => {
  expect(await (await start()).attempt(token)).toBe(outcome);
});

test("a signed token is held to the broker's settings", async () => {
  const { attempt } = await start(undefined, {
    'sasl.oauthbearer.expected.issuer': 'idp',
    'sasl.oauthbearer.expected.audience': 'kafka,events',
    'sasl.oauthbearer.sub.claim.name': 'azp',
  });
  const claims = { iss: 'idp', aud: ['shop', 'events'], azp: 'billing' };
  expect(await attempt(signed(claims))).toBe('billing 10');
  for (const wrong of [{ iss: 'other' }, { aud: 'shop' }, { azp: undefined }]) {
    expect(await attempt(signed({ ...claims, ...wrong }))).toBe(REFUSED);
  }
});

test('validate refuses tokens, and names their users', async () => {
  const revoked = new Set();
  const { attempt } = await start({
    validate(token, claims) {
      if (token === 'forged') throw new Error('invalid signature');
      return !revoked.has(token) && (claims !== undefined || 'billing');
    },
  });
  expect([await attempt('a'), await attempt(signed()), await attempt('forged')]).toEqual([
    'billing 0',
    'dave 10',
    REFUSED,
  ]);
  revoked.add('a');
  expect(await attempt('a')).toBe(REFUSED);
});

test('the timeline says why a token was refused', async () => {
  const { kafka, attempt } = await start({ validate: (token) => token !== 'revoked' });
  await attempt('revoked');
  await attempt(signed({ exp: NOW - 1 }));
  expect(kafka.timeline()).toMatch(/the token was refused by security.oauth.validate[\s\S]*the token has expired/);
});

test('a lifetime counts from the first use of each token', async () => {
  const { kafka, attempt } = await start({ lifetime: '15m' });
  expect([await attempt('a'), await attempt(signed())]).toEqual(['client 15', 'dave 10']);
  await kafka.clock.advance('10m');
  expect(await attempt('a')).toBe('client 5');
  await kafka.clock.advance('5m');
  expect([await attempt('a'), await attempt('b')]).toEqual([REFUSED, 'client 15']);
});

test('an app that keeps its first token fails, and one that gets another goes on', async () => {
  const { kafka } = await start({ lifetime: '1m' });
  const app = (tokenAt) =>
    kafka.run(async ({ brokers }) => {
      const sasl = { mechanism: 'oauthbearer', oauthBearerProvider: async () => ({ value: tokenAt(Date.now()) }) };
      const admin = kafkajs(brokers, { sasl }).admin();
      for (let minute = 0; minute < 3; minute++) await admin.describeCluster().then(() => sleep(55_000));
      return 'done';
    });
  expect(await app(String).result({ timeout: '1h' })).toBe('done');
  // kafkajs takes the rejection for a success, and hears of it with its next request.
  await expect(app(() => 'kept').result({ timeout: '1h' })).rejects.toThrow('current SASL state');
});

test('a validate that answers with a promise fails the test', async () => {
  const { attempt } = await start({ validate: async () => false });
  await expect(attempt('a')).rejects.toThrow('it must return true, false');
});

test.for([
  [{ oauth: {} }, /"security.oauth".*would do nothing/],
  [{ mechanisms: ['OAUTHBEARER'], oauth: { lifetime: 'long' } }, /oauth.lifetime/],
  [{ mechanisms: ['OAUTHBEARER'], oauth: { validate: true } }, /oauth.validate.*a function/],
])('%j is refused', async ([security, message]) => {
  await expect(startKafka({ security })).rejects.toThrow(message);
});
